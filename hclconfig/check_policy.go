package hclconfig

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/state"
)

// LoadPolicy reads checks from a folder or one file that holds nothing else but locals. It takes no variable,
// so nothing that a project sets reaches them. A policy that would check less than it seems to is an error.
func LoadPolicy(path string) (*Checks, error) {
	names, misnamed, err := listFiles(path)
	switch {
	case err != nil:
		return nil, err
	case misnamed != nil:
		return nil, &NameError{misnamed[0]}
	case names == nil:
		return nil, fmt.Errorf("it has %w", ErrNoFiles)
	}
	files, err := readFiles(names)
	if err != nil {
		return nil, err
	}
	l := newLoader(filepath.Dir(names[0]), Options{})
	blocks := l.blocks(files, "locals", "check")
	l.names(blocks)
	checks := l.checks(blocks["check"], state.FromPolicy)
	if err := l.err(); err != nil {
		return nil, err
	}
	if checks == nil {
		return nil, errors.New("it has no check block")
	}
	return checks, nil
}

// BaseChecks reads only the checks of a configuration as another commit has it. opts may be nil.
// The variables that they set need not be declared there, nor need all that are declared have a value.
func BaseChecks(stored []File, opts *Options) (*Checks, error) {
	files := slices.Clone(stored)
	for i, file := range files {
		text, err := textfile.Decode(file.Text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Name, err)
		}
		files[i].Text = text
	}
	if !slices.ContainsFunc(files, func(f File) bool { return bytes.Contains(f.Text, []byte("check")) }) {
		return nil, nil // a fault in it must not stop the branch that mends it
	}
	l := newLoader("", *cmp.Or(opts, new(Options)))
	l.opts.CheckOnly = true
	l.opts.anyVariable = true
	blocks := l.blocks(files, blockTypes()...)
	if blocks["check"] != nil {
		l.names(blocks)
	}
	checks := l.checks(blocks["check"], state.FromBase)
	if err := l.err(); err != nil {
		return nil, err
	}
	return checks, nil
}
