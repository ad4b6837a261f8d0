package hclconfig

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"
)

// EnvPrefix starts the name of an environment variable that gives a variable its value.
const EnvPrefix = "MCPCTL_VAR_"

// An input is a value for a variable: text that is read by the variable's type, or an expression.
type input struct {
	origin string
	text   string
	expr   hcl.Expression
}

// inputs returns the value that wins for each variable that is given one.
func (l *loader) inputs(declared map[string]bool) map[string]input {
	inputs := make(map[string]input)
	for _, entry := range l.opts.Environ {
		env, text, _ := strings.Cut(entry, "=")
		if name, ok := strings.CutPrefix(env, EnvPrefix); ok {
			inputs[name] = input{origin: env, text: text}
		}
	}
	add := func(name string, in input, at hcl.Range) {
		inputs[name] = in
		if !declared[name] && !l.opts.anyVariable {
			l.errorAt(at, "Undeclared variable", "%s sets %q, which no variable block declares.%s",
				in.origin, name, hint(l, name, declared))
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
			l.errorAt(hcl.Range{}, "Invalid --var", "Write it as --var name=value.")
		}
	}
	return inputs
}

func (l *loader) varFile(name string) hcl.Attributes {
	source, err := readFile(name)
	if err != nil {
		l.errorAt(hcl.Range{}, "Cannot read --var-file", "%v.", err)
		return nil
	}
	var content hcl.Body
	if strings.HasSuffix(name, ".json") {
		content = l.parseJSON(name, source)
	} else {
		content = l.parse(name, source)
	}
	attributes, diags := content.JustAttributes()
	l.report(diags...)
	return attributes
}

// variables puts var.NAME in scope, and then checks the validation blocks, which may refer to any variable.
func (l *loader) variables(blocks hcl.Blocks) {
	declared := make(map[string]bool)
	for _, block := range blocks {
		declared[block.Labels[0]] = true
	}
	inputs := l.inputs(declared)
	values := make(map[string]cty.Value)
	var bodies []*body
	for _, block := range blocks {
		b := l.open(block, &hcl.EvalContext{Functions: l.globals.Functions}, []string{"type", "default", "description"},
			hcl.BlockHeaderSchema{Type: "validation"})
		b.text("description") // for its problems alone
		name := block.Labels[0]
		values[name] = b.variable(name, inputs)
		bodies = append(bodies, b)
	}
	l.globals.Variables["var"] = cty.ObjectVal(values)
	for _, b := range bodies {
		for _, block := range b.content.Blocks {
			validation := l.open(block, l.globals, []string{"condition!", "error_message!"})
			if holds, set := validation.boolean("condition"); set && !holds {
				message, _ := validation.text("error_message")
				validation.errorf("condition", "Invalid value for variable "+b.block.Labels[0], "%s", message)
			}
		}
	}
}

// variable returns the value of a variable, in its declared type.
func (b *body) variable(name string, inputs map[string]input) cty.Value {
	want := cty.DynamicPseudoType
	var defaults *typeexpr.Defaults
	if b.has("type") {
		var diags hcl.Diagnostics
		b.at = b.rangeOf("type")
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
		expr, diags := b.parseExpression(in.origin, []byte(in.text))
		if !diags.HasErrors() {
			value, diags = expr.Value(nil)
		}
		if diags.HasErrors() {
			b.blockError("Invalid value for variable "+name,
				`%s must give it a value in HCL, such as ["a", "b"] or {a = "b"}.`, in.origin)
			return cty.DynamicVal
		}
	case b.has("default"):
		value = b.evaluate(b.content.Attributes["default"].Expr, b.scope)
		in.origin = "its default"
	default:
		if !b.opts.CheckOnly {
			b.blockError("No value for variable "+name,
				"Set it with --var %s=VALUE, with --var-file or with %s%[1]s, or give it a default.", name, EnvPrefix)
		}
		return cty.UnknownVal(want.WithoutOptionalAttributesDeep())
	}
	b.at = b.block.DefRange
	value, err := b.convert(value, want, defaults)
	if err != nil {
		b.blockError("Invalid value for variable "+name, "The value from %s does not fit: %v.", in.origin, err)
		return cty.DynamicVal
	}
	return value
}
