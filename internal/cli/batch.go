package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/internal/cli/batch"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// batch is "call --batch". Its exit code is the status of the first call that failed.
func (a *app) batch(ctx context.Context, cmd *cli.Command) error {
	if cmd.Args().Present() || cmd.IsSet("arguments") || cmd.IsSet("arg") || cmd.IsSet("answer") {
		return errors.New("with --batch, each line names its server, tool and arguments, and any answers")
	}
	caller, err := a.dialog(cmd)
	if err != nil {
		return err
	}
	in, err := a.open(cmd.String("batch"))
	if err != nil {
		return fmt.Errorf("cannot read the batch: %w", err)
	}
	defer in.Close()
	g, closeGate, err := a.followGate(ctx, cmd, a.poolOptions(cmd))
	if err != nil {
		return err
	}
	defer closeGate()

	opts := batch.Options{
		Parallelism: cmd.Int("parallelism"),
		KeepGoing:   cmd.Bool("keep-going"),
		Check:       cmd.Bool("check"),
		Text:        cmd.Bool("text"),
		Roots:       caller.Roots,
		Redacted:    sync.OnceFunc(a.noteRedaction),
	}
	finished := rescue.Go(func() error {
		status, err := batch.Run(ctx, g, in, a.stdout, opts)
		if status == mcpclient.StatusOK {
			return err
		}
		if err != nil {
			a.printError(err)
		}
		return exitCode(status)
	})

	select {
	case err := <-finished:
		return err
	case <-ctx.Done():
	}
	// A write to a pipe that nobody reads cannot be interrupted.
	const reason = "interrupted, with results that nobody has read"
	unread := &mcpclient.Error{Status: mcpclient.StatusUncertain, Reason: reason}
	return await(finished, time.After(time.Second), unread)
}
