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

func (a *app) batch(ctx context.Context, cmd *cli.Command) error {
	if cmd.Args().Present() || cmd.IsSet("arguments") || cmd.IsSet("arg") {
		return errors.New("with --batch, each line names its server, tool and arguments")
	}
	in, err := a.open(cmd.String("batch"))
	if err != nil {
		return fmt.Errorf("cannot read the batch: %w", err)
	}
	defer in.Close()
	return withClient(ctx, cmd, location(cmd), a.poolOptions(cmd), func(client *mcpclient.Client) error {
		finished := rescue.Go(func() error {
			status, err := batch.Run(ctx, client, in, a.stdout, batch.Options{
				Parallelism: cmd.Int("parallelism"), KeepGoing: cmd.Bool("keep-going"), Check: cmd.Bool("check"), Text: cmd.Bool("text"),
				Redacted: sync.OnceFunc(a.noteRedaction),
			})
			if status == mcpclient.StatusOK {
				return err
			} else if err != nil {
				a.printError(err)
			}
			return exitCode(status)
		})
		// A write to a pipe that nobody reads cannot be interrupted.
		aSecond := func(ctx context.Context) (context.Context, context.CancelFunc) {
			return context.WithTimeout(ctx, time.Second)
		}
		return await(ctx, finished, aSecond, &mcpclient.Error{Status: mcpclient.StatusUncertain, Reason: "interrupted, with results that nobody has read"})
	})
}
