// Package hclconfig reads mcpctl's configuration, the *.mcp.hcl files of one folder.
//
// [Load] returns a [state.Config], or an [*Error] with every problem that it
// found. It never reads a secret: credentials stay references. Its time and memory
// are bounded whatever the files hold: past a limit, it stops with a problem that names it.
package hclconfig

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/state"
)

// Extension ends the name of every configuration file.
const Extension = ".mcp.hcl"

// ErrNoFiles reports a folder without a configuration.
var ErrNoFiles = errors.New("no *" + Extension + " file")

// Options give values to variables. A later source wins: Environ, then VarFiles, then Vars.
type Options struct {
	Environ  []string // as from [os.Environ]; only MCPCTL_VAR_name is read
	VarFiles []string
	Vars     []string // name=value
	// CheckOnly lets variables be without a value. The result is then not fit for use.
	CheckOnly bool
}

// Files returns the configuration files at path, which is a folder or one file.
func Files(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	var files []string
	for _, entry := range entries {
		name := entry.Name()
		// Emacs and macOS leave such files beside the real one.
		leftover := strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "._")
		if strings.HasSuffix(name, Extension) && !entry.IsDir() && !leftover {
			files = append(files, filepath.Join(path, name))
		}
	}
	if files == nil {
		if path == "." {
			path = "this folder"
		}
		return nil, fmt.Errorf("%w in %s", ErrNoFiles, path)
	}
	return files, nil
}

// Load reads the configuration at path, which is a folder or one file. opts may be nil.
func Load(path string, opts *Options) (*state.Config, error) {
	files, err := Files(path)
	if err != nil {
		return nil, err
	}
	l := newLoader(filepath.Dir(files[0]), *cmp.Or(opts, new(Options)))
	blocks := make(map[string]hcl.Blocks)
	for _, name := range files {
		source, err := readFile(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read the configuration: %w", err)
		}
		content, diags := l.parse(name, source).Content(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
			{Type: "server", LabelNames: []string{"name"}},
			{Type: "credential", LabelNames: []string{"name"}},
			{Type: "variable", LabelNames: []string{"name"}},
			{Type: "locals"},
			{Type: "moved"},
		}})
		l.report(diags...)
		for _, block := range content.Blocks {
			blocks[block.Type] = append(blocks[block.Type], block)
		}
	}

	l.credentials(l.unique(blocks["credential"]))
	l.variables(l.unique(blocks["variable"]))
	l.locals(blocks["locals"])
	config := &state.Config{Dir: l.dir, Servers: make(map[string]*state.Declared)}
	for _, block := range l.unique(blocks["server"]) {
		l.instances(block, config.Servers)
	}
	config.Moved = l.moved(blocks["moved"], blocks["server"], config.Servers)
	if err := l.err(); err != nil {
		return nil, err
	}
	return config, nil
}

// A loader goes on after a problem, so that one run reports them all. It stops only at a limit.
type loader struct {
	dir  string
	opts Options

	sources  map[string][]byte
	broken   map[string]bool // files with syntax errors, where all else would be an echo of those
	diags    hcl.Diagnostics
	reported map[problem]bool

	steps   float64   // spent so far
	at      hcl.Range // on which they are being spent
	stopped bool      // a limit has been reached

	scope      *hcl.EvalContext
	references *references
	caDigests  map[string]string // of the valid files that have been read, by path
}

func newLoader(dir string, opts Options) *loader {
	l := &loader{
		dir:        dir,
		opts:       opts,
		sources:    make(map[string][]byte),
		broken:     make(map[string]bool),
		reported:   make(map[problem]bool),
		references: newReferences(),
		caDigests:  make(map[string]string),
	}
	l.scope = &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: l.functions()}
	return l
}

// unique reports and drops each block that repeats the labels of an earlier one.
func (l *loader) unique(blocks hcl.Blocks) hcl.Blocks {
	var kept hcl.Blocks
	first := make(map[string]*hcl.Block)
	for _, block := range blocks {
		key := strings.Join(block.Labels, " ")
		if other := first[key]; other != nil {
			l.errorf(block.DefRange, "Duplicate "+block.Type+" block",
				"There is already one at %s. Merge the two, or remove one.", position(other.DefRange))
			continue
		}
		first[key] = block
		kept = append(kept, block)
	}
	return kept
}

func position(r hcl.Range) state.Position {
	return state.Position{File: r.Filename, Line: r.Start.Line}
}
