package uv

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/state"
)

// A Package is what one uvx launch runs: a program from one package of an index, with others beside it.
type Package struct {
	launch *state.Stdio
	from   requirement
	with   []requirement
	python string   // as --python has it, or ""
	choice []string // flags that decide which versions are chosen
	index  []string // flags that say where they come from

	program string
	args    []state.Template
}

// A requirement is a package of an index, such as name[extra]>=1.
type requirement struct{ name, extras, versions string }

func (r requirement) String() string { return r.name + r.extras + r.versions }

var (
	requirementForm = lazy.Regexp(`^([A-Za-z0-9][\w.-]*)(\[[\w., -]+\])?(@latest|@\d[\w.!+]*| *[<>=!~][\w.!+*<>=~, ]+)?$`)
	programForm     = lazy.Regexp(`^\w[\w.-]*$`)
	pythonForm      = lazy.Regexp(`^(?:python|cpython@?)?(3\.\d+)(\.\d+)?$`)
	separators      = lazy.Regexp(`[-_.]+`)
)

func parseRequirement(text string) (requirement, bool) {
	match := requirementForm().FindStringSubmatch(text)
	isFile := func(extension string) bool { return strings.HasSuffix(text, extension) }
	if match == nil || slices.ContainsFunc([]string{".whl", ".tar.gz", ".zip", ".py"}, isFile) {
		return requirement{}, false
	}
	versions := strings.Replace(strings.TrimSuffix(match[3], "@latest"), "@", "==", 1)
	return requirement{match[1], match[2], strings.TrimSpace(versions)}, true
}

// normalName returns a package's name as an index knows it.
func normalName(name string) string {
	return strings.ToLower(separators().ReplaceAllString(name, "-"))
}

// Parse reads the arguments of a launch that follow "uvx" or "uv tool run".
// It understands only the flags whose effect a pin can keep.
func Parse(launch *state.Stdio, args []state.Template) (p Package, understood bool) {
	p = Package{launch: launch, python: string(launch.Env["UV_PYTHON"])}
	for name, value := range launch.Env {
		// uv is given no credential. Without this setting, it might take the package from another index.
		if _, literal := template.Literal(value); isSetting(name) && !literal {
			return Package{}, false
		}
	}
	for i := 0; i < len(args); i++ {
		arg := string(args[i])
		flag, value, joined := strings.Cut(arg, "=")
		switch {
		case !strings.HasPrefix(arg, "-"):
			return p.withOperand(arg, args[i+1:])
		case slices.Contains([]string{"-q", "--quiet", "--isolated", "--refresh", "--no-cache", "--no-progress", "--"}, arg):
			continue
		case arg == "--native-tls", arg == "--system-certs", arg == "--no-config":
			p.index = append(p.index, arg)
			continue
		case !joined && i+1 < len(args):
			i++
			value = string(args[i])
		}
		text, literal := template.Literal(state.Template(value))
		taken := p.take(flag, text)
		if !literal || !taken {
			return Package{}, false
		}
	}
	return Package{}, false
}

// take notes a flag that has a value, and reports whether it is understood.
func (p *Package) take(flag, value string) (understood bool) {
	switch flag {
	case "--from":
		p.from, understood = parseRequirement(value)
		return understood
	case "--with", "-w":
		return p.takeWith(value)
	case "--python", "-p":
		p.python = value
	case "--prerelease", "--exclude-newer", "--resolution":
		p.choice = append(p.choice, flag+"="+value)
	case "--index", "--default-index", "--index-url", "--extra-index-url", "--index-strategy", "--keyring-provider":
		p.index = append(p.index, flag+"="+value)
	case "-i":
		p.index = append(p.index, "--index-url="+value)
	default:
		return false
	}
	return true
}

// takeWith reads one requirement, or several with commas between them.
func (p *Package) takeWith(value string) (understood bool) {
	if whole, ok := parseRequirement(value); ok {
		p.with = append(p.with, whole)
		return true
	}
	for text := range strings.SplitSeq(value, ",") {
		r, ok := parseRequirement(text)
		if !ok {
			return false
		}
		p.with = append(p.with, r)
	}
	return true
}

// withOperand completes p by uvx's first operand: the package or, after --from, one of its programs.
func (p Package) withOperand(operand string, rest []state.Template) (Package, bool) {
	p.program, p.args = operand, rest
	if p.from.name == "" {
		p.from, _ = parseRequirement(operand)
		p.program = p.from.name
	}
	isInterpreter := p.program == "python" || strings.HasPrefix(p.program, "python3") || p.program == "pypy"
	if !programForm().MatchString(p.program) || isInterpreter || !pythonForm().MatchString(cmp.Or(p.python, "3.0")) {
		return Package{}, false
	}
	return p, true
}

// Spec returns all of the request that decides the tree. It names no index.
func (p Package) Spec() string {
	words := []string{p.from.String()}
	for _, r := range p.with {
		words = append(words, "--with="+r.String())
	}
	if p.python != "" {
		words = append(words, "--python="+p.python)
	}
	return strings.Join(append(words, p.choice...), " ")
}
