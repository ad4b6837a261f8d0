// Package rescue turns panics into errors. Every goroutine of ours starts here,
// because Go ends a panicking program with status 2, which would read as drift.
package rescue

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// A Panic is a fault in mcpctl itself.
type Panic struct{ report string }

func (p *Panic) Error() string { return "internal error, please report it: " + p.report }

// Call runs f and returns its error, or a [*Panic].
func Call(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Panic{fmt.Sprintf("%v\n%s", value, debug.Stack())}
		}
	}()
	return f()
}

// Go runs f in a goroutine. The channel yields its error once and is then closed.
func Go(f func() error) <-chan error {
	done := make(chan error, 1)
	Then(f, func(err error) {
		done <- err
		close(done)
	})
	return done
}

// Then runs f in a goroutine and hands its error to done.
func Then(f func() error, done func(error)) {
	go func() { done(Call(f)) }()
}

// Each calls f for every item, at most limit at once, and returns the first error.
func Each[T any](items []T, limit int, f func(i int, item T) error) error {
	var group errgroup.Group
	group.SetLimit(max(limit, 1))
	for i, item := range items {
		group.Go(func() error { return Call(func() error { return f(i, item) }) })
	}
	return group.Wait()
}

// Resume is for work that cannot fail: it carries a panic on in the goroutine that waited for it.
func Resume(err error) {
	if err != nil {
		panic(err)
	}
}

// Range calls f, which cannot fail, for each number below n. It uses every processor if there is enough to do.
func Range(n int, f func(i int)) {
	const batchSize = 32 // so that taking the next costs little beside the work
	var next atomic.Int64
	work := func() {
		for {
			end := int(next.Add(batchSize))
			if end-batchSize >= n {
				return
			}
			for i := end - batchSize; i < min(end, n); i++ {
				f(i)
			}
		}
	}
	var helpers []<-chan error
	for range min(runtime.GOMAXPROCS(0)-1, n/batchSize) {
		helpers = append(helpers, Go(func() error {
			work()
			return nil
		}))
	}
	work()
	for _, done := range helpers {
		Resume(<-done)
	}
}
