// Package batch makes calls that are given as JSON Lines, and answers in kind.
package batch

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/mcpctl/mcpctl/internal/cli/dialog"
	"github.com/mcpctl/mcpctl/internal/cli/gate"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/file/stream"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// Options say how to run a batch.
type Options struct {
	Parallelism int
	KeepGoing   bool     // after a failure
	Check       bool     // run the gate, and connect to nothing
	Text        bool     // give a result's text, not the result
	Roots       []string // for servers that ask
	// Redacted, if set, is called when a result had a credential replaced.
	Redacted func()
}

// An answer is the line of output for one line of input.
type answer struct {
	text   []byte
	status mcpclient.Status
}

// Run answers each line of in as soon as it can, in order and in constant memory.
// It returns the status of the first failure. Every call that was sent is reported.
func Run(
	ctx context.Context, g gate.Gate, in io.Reader, out io.Writer, opts Options,
) (status mcpclient.Status, err error) {
	// Stopping ends the reading, and leaves the calls in flight to finish.
	reading, stop := context.WithCancel(ctx)
	defer stop()
	var writeErr error
	report := func(a answer) {
		status = cmp.Or(status, a.status)
		if writeErr != nil {
			return
		}
		_, writeErr = out.Write(a.text)
		if writeErr != nil {
			stop()
		}
	}
	do := func(number int, line []byte) answer {
		a := call(ctx, g, number, line, opts)
		if a.status != mcpclient.StatusOK && !opts.KeepGoing {
			stop()
		}
		return a
	}

	if opts.Parallelism <= 1 {
		err = eachLine(reading, in, func(number int, line []byte) { report(do(number, line)) })
	} else {
		err = inParallel(reading, in, opts.Parallelism, do, report)
	}
	if writeErr != nil {
		if !opts.Check {
			status = cmp.Or(status, mcpclient.StatusUncertain)
		}
		return status, fmt.Errorf("cannot write the results, so no further call was made: %w", writeErr)
	}
	return status, cmp.Or(err, context.Cause(ctx))
}

// inParallel keeps a window of calls. One leaves it when it has been reported.
func inParallel(ctx context.Context, in io.Reader, size int, do func(int, []byte) answer, report func(answer)) error {
	window := make(chan chan answer, size) // in the order of the input
	places := make(chan struct{}, size)    // also counts the call that is being reported
	reported := rescue.Go(func() error {
		for pending := range window {
			report(<-pending)
			<-places
		}
		return nil
	})
	err := eachLine(ctx, in, func(number int, line []byte) {
		places <- struct{}{}
		if ctx.Err() != nil {
			<-places
			return
		}
		line = bytes.Clone(line) // the scanner uses its buffer again
		pending := make(chan answer, 1)
		window <- pending
		var a answer
		work := func() error {
			a = do(number, line)
			return nil
		}
		rescue.Then(work, func(err error) {
			if err != nil {
				a = encode(nil, number, nil, err)
			}
			pending <- a
		})
	})
	close(window)
	return errors.Join(err, <-reported)
}

// eachLine calls do for each line that is not blank, until ctx is done. line is valid only during the call.
func eachLine(ctx context.Context, in io.Reader, do func(number int, line []byte)) error {
	input := stream.Interruptible(ctx, textfile.NewReader(in))
	defer input.Close()
	lines := bufio.NewScanner(input)
	lines.Buffer(make([]byte, 64<<10), exact.MaxMessage)
	number := 1
	for ; lines.Scan() && ctx.Err() == nil; number++ {
		if line := bytes.TrimSpace(lines.Bytes()); len(line) > 0 {
			do(number, line)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d of the batch is longer than 64 MiB, which is the limit", number)
	case err != nil && ctx.Err() == nil:
		return fmt.Errorf("cannot read the batch: %w", err)
	}
	return nil
}

// call answers one line.
func call(ctx context.Context, g gate.Gate, number int, line []byte, opts Options) answer {
	r, err := parse(line)
	if err != nil {
		const shape = `{"id": ..., "server": "...", "tool": "...", "arguments": {...}}`
		return encode(r.id, number, nil, fmt.Errorf("line %d: %w; a line is %s", number, err, shape))
	}
	if opts.Check {
		return encode(r.id, number, nil, g.Check(ctx, r.Call))
	}
	result, err := g.Call(ctx, r.Call, &dialog.Dialog{Forms: r.answers, Roots: opts.Roots})
	if result == nil {
		return encode(r.id, number, nil, err)
	}
	if result.Redacted && opts.Redacted != nil {
		opts.Redacted()
	}
	if !opts.Text {
		return encode(r.id, number, result.Raw, err)
	}
	text, _, noText := Text(result)
	if noText != nil {
		return encode(r.id, number, result.Raw, cmp.Or(err, noText))
	}
	return encode(r.id, number, exact.AppendQuote(nil, text), err)
}
