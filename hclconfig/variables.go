package hclconfig

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/mcpctl/mcpctl/internal/file/textfile"
	"github.com/mcpctl/mcpctl/internal/text/suggest"
)

// EnvPrefix starts the name of an environment variable that gives a variable its value.
const EnvPrefix = "MCPCTL_VAR_"

// An input is a value for a variable: text that is read by the variable's type, or an expression.
type input struct {
	origin string
	text   string
	expr   hcl.Expression
}

func (l *loader) inputs(declared []string) map[string]input {
	inputs := make(map[string]input)
	for _, entry := range l.opts.Environ {
		variable, text, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(variable, EnvPrefix); ok {
			inputs[name] = input{origin: variable, text: text}
		}
	}
	add := func(name string, in input, at hcl.Range) {
		if inputs[name] = in; !slices.Contains(declared, name) {
			l.errorf(at, "Undeclared variable", "%s sets %q, which no variable block declares.%s", in.origin, name, suggest.Hint(name, slices.Values(declared)))
		}
	}
	for _, file := range l.opts.VarFiles {
		for name, attribute := range l.varFile(file) {
			add(name, input{origin: file, expr: attribute.Expr}, attribute.NameRange)
		}
	}
	for _, assignment := range l.opts.Vars {
		if name, text, ok := strings.Cut(assignment, "="); ok {
			add(name, input{origin: "--var", text: text}, hcl.Range{})
		} else {
			l.errorf(hcl.Range{}, "Invalid --var", "Write it as --var name=value.")
		}
	}
	return inputs
}

func (l *loader) varFile(name string) hcl.Attributes {
	source, err := textfile.Read(name)
	if err != nil {
		l.errorf(hcl.Range{}, "Cannot read --var-file", "%v.", err)
		return nil
	}
	var content hcl.Body
	if strings.HasSuffix(name, ".json") {
		file, diags := hcljson.Parse(source, name)
		l.report(diags...)
		content, l.sources[name] = file.Body, source
	} else {
		content = l.parse(name, source)
	}
	attributes, diags := content.JustAttributes()
	l.report(diags...)
	return attributes
}

func (l *loader) variables(blocks hcl.Blocks) {
	var names []string
	for _, block := range blocks {
		names = append(names, block.Labels[0])
	}
	inputs := l.inputs(names)
	values := make(map[string]cty.Value)
	var bodies []*body
	for i, block := range blocks {
		b := l.open(block, &hcl.EvalContext{Functions: l.scope.Functions}, []string{"type", "default", "description"}, hcl.BlockHeaderSchema{Type: "validation"})
		b.text("description")
		values[names[i]], bodies = b.variable(names[i], inputs), append(bodies, b)
	}
	l.scope.Variables["var"] = cty.ObjectVal(values)
	for i, b := range bodies {
		for _, block := range b.content.Blocks {
			validation := l.open(block, l.scope, []string{"condition!", "error_message!"})
			if holds, set := validation.boolean("condition"); set && !holds {
				message, _ := validation.text("error_message")
				validation.errorf("condition", "Invalid value for variable "+names[i], "%s", message)
			}
		}
	}
}

func (b *body) variable(name string, inputs map[string]input) cty.Value {
	want, defaults := cty.DynamicPseudoType, (*typeexpr.Defaults)(nil)
	if b.has("type") {
		var diags hcl.Diagnostics
		want, defaults, diags = typeexpr.TypeConstraintWithDefaults(b.content.Attributes["type"].Expr)
		b.report(diags...)
	}
	var value cty.Value
	in, given := inputs[name]
	switch {
	case given && in.expr != nil:
		var diags hcl.Diagnostics
		value, diags = in.expr.Value(nil)
		b.report(diags...)
	case given && (want.IsPrimitiveType() || want == cty.DynamicPseudoType):
		value = cty.StringVal(in.text)
	case given:
		expr, diags := hclsyntax.ParseExpression([]byte(in.text), in.origin, hcl.InitialPos)
		if !diags.HasErrors() {
			value, diags = expr.Value(nil)
		}
		if diags.HasErrors() {
			b.errorf("", "Invalid value for variable "+name, `%s must give it a value in HCL, such as ["a", "b"] or {a = "b"}.`, in.origin)
			return cty.DynamicVal
		}
	case b.has("default"):
		value, in.origin = b.evaluate(b.content.Attributes["default"].Expr, b.scope), "its default"
	default:
		if !b.opts.CheckOnly {
			b.errorf("", "No value for variable "+name, "Set it with --var %s=VALUE, with --var-file or with %s%[1]s, or give it a default.", name, EnvPrefix)
		}
		return cty.UnknownVal(want.WithoutOptionalAttributesDeep())
	}
	if defaults != nil && !value.IsNull() {
		value = defaults.Apply(value)
	}
	value, err := convert.Convert(value, want)
	if err != nil {
		b.errorf("", "Invalid value for variable "+name, "The value from %s does not fit: %v.", in.origin, err)
		return cty.DynamicVal
	}
	return value
}

// locals evaluates each local after those that it refers to.
func (l *loader) locals(blocks hcl.Blocks) {
	attributes := make(hcl.Attributes)
	for _, block := range blocks {
		found, diags := block.Body.JustAttributes()
		l.report(diags...)
		for name, attribute := range found {
			if other := attributes[name]; other != nil {
				l.errorf(attribute.NameRange, "Duplicate local", "local.%s is already set at %s.", name, position(other.NameRange))
			}
			attributes[name] = attribute
		}
	}
	values, started := make(map[string]cty.Value), make(map[string]bool)
	var resolve func(name string) cty.Value
	resolve = func(name string) cty.Value {
		if value, done := values[name]; done {
			return value
		}
		if started[name] {
			l.errorf(attributes[name].NameRange, "Cycle in locals", "local.%s depends on itself.", name)
			return cty.DynamicVal
		}
		started[name] = true
		visible := make(map[string]cty.Value)
		for _, traversal := range attributes[name].Expr.Variables() {
			if traversal.RootName() != "local" {
				continue
			}
			if step, ok := traversal[min(1, len(traversal)-1)].(hcl.TraverseAttr); ok && attributes[step.Name] != nil {
				visible[step.Name] = resolve(step.Name)
			}
		}
		scope := l.scope.NewChild()
		scope.Variables = map[string]cty.Value{"local": cty.ObjectVal(visible)}
		values[name] = l.evaluate(attributes[name].Expr, scope)
		return values[name]
	}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		resolve(name)
	}
	l.scope.Variables["local"] = cty.ObjectVal(values)
}
