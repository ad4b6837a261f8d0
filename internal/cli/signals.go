package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/mcpctl/mcpctl/internal/rescue"
)

// untilSignals returns a context that ends at the first signal to stop, and a channel that is closed at the second.
// One subscription serves both, so that a signal that follows at once is not lost. It lasts as long as the process.
func untilSignals() (first context.Context, second <-chan struct{}) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup, which subscribing would undo
		signal.Notify(signals, syscall.SIGHUP)
	}
	first, cancel := context.WithCancelCause(context.Background())
	again := make(chan struct{})
	rescue.Go(func() error {
		cancel(signalError{<-signals})
		<-signals
		close(again)
		return nil
	})
	return first, again
}

// A signalError is why a command was cancelled.
type signalError struct{ signal os.Signal }

func (e signalError) Error() string { return fmt.Sprint(e.signal, " signal received") }

func (e signalError) Is(target error) bool { return target == context.Canceled }

// await returns the error of work, or late if the limit comes first.
func await[T any](work <-chan error, limit <-chan T, late error) error {
	select {
	case err := <-work:
		return err
	case <-limit:
		return late
	}
}
