package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/urfave/cli/v3"

	"github.com/mcpctl/mcpctl/hclconfig"
	"github.com/mcpctl/mcpctl/internal/file/atomicfile"
	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

func (a *app) fmtCommand() *cli.Command {
	return &cli.Command{
		Name:      "fmt",
		Usage:     "lay out configuration files in the standard way",
		ArgsUsage: "[PATH... | -]",
		Description: "Prints the names of the files that it changes. With - it filters stdin.\n\n" +
			example("mcpctl fmt --check --recursive"),
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "check", Usage: "write nothing, and exit 2 if a file would change"},
			&cli.BoolFlag{Name: "diff", Usage: "show the changes"},
			&cli.BoolFlag{Name: "recursive", Usage: "also take in the folders below"},
		},
		Action: a.formatFiles,
	}
}

// formatFiles goes on after a file that fails. In the exit code, a failure outranks a difference.
func (a *app) formatFiles(ctx context.Context, cmd *cli.Command) error {
	paths := cmd.Args().Slice()
	if len(paths) == 0 {
		paths = []string{a.location(cmd).ConfigPath()}
	}
	var verdict error
	for _, path := range paths {
		files, err := configFiles(path, cmd.Bool("recursive"))
		if err != nil {
			return err
		}
		for _, file := range files {
			changed, err := a.formatFile(ctx, cmd, file)
			if err != nil {
				a.printError(err)
				verdict = exitError
			} else if changed && cmd.Bool("check") && verdict == nil {
				verdict = exitDrift
			}
		}
	}
	return verdict
}

// configFiles returns the configuration files in a folder, or path itself if it is a file or "-".
func configFiles(path string, recursive bool) (files []string, err error) {
	if info, err := os.Stat(path); path == "-" || err == nil && !info.IsDir() {
		return []string{path}, nil
	}
	// With the separator, a path that is a symbolic link is followed.
	err = filepath.WalkDir(path+string(filepath.Separator), func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		dir = filepath.Clean(dir)
		isBelow := dir != filepath.Clean(path)
		isForeign := strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"
		if isBelow && (!recursive || isForeign) {
			return fs.SkipDir
		}
		found, err := hclconfig.Files(dir)
		files = append(files, found...)
		if errors.Is(err, hclconfig.ErrNoFiles) {
			return nil
		}
		return err
	})
	return files, err
}

// formatFile reports whether the file's layout differs from the standard one, also if it is left as it is.
func (a *app) formatFile(ctx context.Context, cmd *cli.Command, name string) (changed bool, err error) {
	source, err := a.read(ctx, name)
	if err != nil {
		return false, err
	}
	formatted, err := hclconfig.Format(name, source)
	if err != nil {
		return false, err
	}
	changed = !bytes.Equal(source, formatted)
	if name == "-" && !cmd.Bool("check") && !cmd.Bool("diff") {
		return changed, a.print(formatted)
	}
	if !changed {
		return false, nil
	}

	listing := name + "\n"
	if cmd.Bool("diff") {
		listing += maskedDiff(name, source, formatted)
	}
	if err := a.print([]byte(hidden.Controls(listing))); err != nil {
		return true, err
	}
	if cmd.Bool("check") || name == "-" {
		return true, nil
	}
	if err := rewrite(ctx, name, source, formatted); err != nil {
		return true, fmt.Errorf("cannot write %s: %w", name, err)
	}
	return true, nil
}

// maskedDiff returns a unified diff without what looks like a secret, since it often goes to a pipeline's log.
func maskedDiff(name string, source, formatted []byte) string {
	var masked strings.Builder
	for line := range strings.Lines(udiff.Unified("old/"+name, "new/"+name, string(source), string(formatted))) {
		masked.WriteString(secret.MaskSource(line))
	}
	return masked.String()
}

// rewrite replaces a file whose text is still source. An editor may have saved it meanwhile.
func rewrite(ctx context.Context, name string, source, formatted []byte) error {
	stored, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if text, _ := textfile.Decode(stored); !bytes.Equal(text, source) {
		return atomicfile.ErrChanged
	}
	return atomicfile.Swap(ctx, name, stored, formatted)
}
