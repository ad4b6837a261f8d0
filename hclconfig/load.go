// Package hclconfig reads mcpctl's configuration, the *.mcp.hcl files of one folder.
//
// [Load] returns a [state.Config], or an [*Error] with every problem that it
// found. It never reads a secret: credentials stay references. Its time and memory
// are bounded whatever the files hold: past a limit, it stops with a problem that names it.
package hclconfig

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/state"
)

// Options give values to variables. A later source wins: Environ, then VarFiles, then Vars.
type Options struct {
	Environ  []string // as from [os.Environ]; only MCPCTL_VAR_name is read
	VarFiles []string
	Vars     []string // name=value
	// CheckOnly lets variables be without a value. The result is then not fit for use.
	CheckOnly bool

	anyVariable bool // a value may be given to one that is not declared
}

// Load reads the configuration at path, which is a folder or one file. opts may be nil.
func Load(path string, opts *Options) (*state.Config, error) {
	config, _, err := LoadWithChecks(path, opts)
	return config, err
}

// LoadWithChecks is [Load] for a caller that runs the configuration's check blocks.
func LoadWithChecks(path string, opts *Options) (*state.Config, *Checks, error) {
	names, err := Files(path)
	if err != nil {
		return nil, nil, err
	}
	files, err := readFiles(names)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read the configuration: %w", err)
	}
	l := newLoader(filepath.Dir(names[0]), *cmp.Or(opts, new(Options)))
	blocks := l.blocks(files, blockTypes()...)
	l.names(blocks)
	config := &state.Config{Dir: l.dir, Servers: make(map[string]*state.Declared)}
	for _, block := range l.unique(blocks["server"]) {
		l.instances(block, config.Servers)
	}
	config.Moved = l.moved(blocks["moved"], blocks["server"], config.Servers)
	checks := l.checks(blocks["check"], state.FromProject)
	if err := l.err(); err != nil {
		return nil, nil, err
	}
	return config, checks, nil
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

	globals    *hcl.EvalContext // the functions, and the names that have been read so far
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
	l.globals = &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: l.functions()}
	return l
}

func blockTypes() []string {
	return []string{"server", "credential", "variable", "locals", "moved", "check"}
}

// blocks parses files that may hold blocks of some types, and returns those by type.
func (l *loader) blocks(files []File, types ...string) map[string]hcl.Blocks {
	labels := map[string][]string{
		"server": {"name"}, "credential": {"name"}, "variable": {"name"}, "check": {"subject", "name"},
	}
	schema := new(hcl.BodySchema)
	for _, blockType := range types {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: blockType, LabelNames: labels[blockType]})
	}
	blocks := make(map[string]hcl.Blocks)
	for _, file := range files {
		content, diags := l.parse(file.Name, file.Text).Content(schema)
		l.report(diags...)
		for _, block := range content.Blocks {
			blocks[block.Type] = append(blocks[block.Type], block)
		}
	}
	return blocks
}

// names puts in scope all that an expression can refer to.
func (l *loader) names(blocks map[string]hcl.Blocks) {
	l.credentials(l.unique(blocks["credential"]))
	l.variables(l.unique(blocks["variable"]))
	l.locals(blocks["locals"])
}

// unique reports and drops each block that repeats the labels of an earlier one.
func (l *loader) unique(blocks hcl.Blocks) hcl.Blocks {
	var kept hcl.Blocks
	first := make(map[string]*hcl.Block)
	for _, block := range blocks {
		key := strings.Join(block.Labels, " ")
		if other := first[key]; other != nil {
			l.errorAt(block.DefRange, "Duplicate "+block.Type+" block",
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
