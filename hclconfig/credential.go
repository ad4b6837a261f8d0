package hclconfig

import (
	"crypto/rand"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/state"
)

// references carries credentials through expressions. credential.NAME evaluates
// to a marker that holds a random nonce, which no literal text can imitate.
type references struct {
	open         string
	labels       map[string]state.Label // by env
	notSensitive map[string]bool
}

const markerEnd = "\x00"

func newReferences() *references {
	return &references{
		open:         "\x00" + rand.Text() + ":",
		labels:       map[string]state.Label{},
		notSensitive: map[string]bool{},
	}
}

func (r *references) marker(env string) string { return r.open + env + markerEnd }

// traces reports whether text holds any part of a marker, even an escaped one.
func (r *references) traces(text string) bool {
	return strings.Contains(text, markerEnd) || strings.Contains(text, r.open[1:])
}

// template turns markers into references. It fails if one was cut.
func (r *references) template(text string) (t state.Template, whole bool) {
	var parts []template.Part
	for {
		literal, rest, found := strings.Cut(text, r.open)
		parts = append(parts, template.Part{Text: literal})
		if !found || r.traces(literal) {
			return state.Template(template.Join(parts...)), !r.traces(literal)
		}
		env, rest, closed := strings.Cut(rest, markerEnd)
		if _, known := r.labels[env]; !closed || !known {
			return "", false
		}
		parts = append(parts, template.Part{Env: env})
		text = rest
	}
}

// within returns the strings in a value that hold a marker, or a piece of one.
func (r *references) within(value cty.Value) (texts []string) {
	if value.Type().IsPrimitiveType() { // as most attributes are
		if text := textOf(value); r.traces(text) {
			return []string{text}
		}
		return nil
	}
	_ = cty.Walk(value, func(path cty.Path, v cty.Value) (bool, error) {
		values := []cty.Value{v}
		if len(path) > 0 {
			switch step := path[len(path)-1].(type) {
			case cty.IndexStep:
				values = append(values, step.Key)
			case cty.GetAttrStep:
				values = append(values, cty.StringVal(step.Name))
			}
		}
		for _, v := range values {
			if text := textOf(v); r.traces(text) {
				texts = append(texts, text)
			}
		}
		return true, nil
	})
	return texts
}

// checkOperators refuses a comparison with a credential, which would compare its marker.
func (l *loader) checkOperators(expr hcl.Expression, scope *hcl.EvalContext) {
	root, ok := expr.(hclsyntax.Expression)
	if !ok || len(l.references.labels) == 0 {
		return
	}
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		if operation, ok := node.(*hclsyntax.BinaryOpExpr); ok {
			left, _ := operation.LHS.Value(scope) // problems are reported for the whole
			right, _ := operation.RHS.Value(scope)
			operands := cty.TupleVal([]cty.Value{left, right})
			if l.references.within(operands) != nil && !left.IsNull() && !right.IsNull() {
				l.errorf(operation.Range(), "Credential in a comparison",
					"A credential's value is read only when connecting, so nothing can depend on it.")
			}
		}
		return nil
	})
}

// display keeps markers out of a message.
func (r *references) display(message string) string {
	if !r.traces(message) {
		return message
	}
	for env, label := range r.labels {
		marker := r.marker(env)
		shown := "${credential." + label.Name + "}"
		escaped := strings.ReplaceAll(marker, "\x00", `\x00`)
		message = strings.ReplaceAll(strings.ReplaceAll(message, marker, shown), escaped, shown)
	}
	return message
}

// credentials puts credential.NAME in scope.
func (l *loader) credentials(blocks hcl.Blocks) {
	values := make(map[string]cty.Value)
	sensitive := make(map[string]bool) // by env, which several blocks may share
	for _, block := range blocks {
		name := block.Labels[0]
		values[name] = cty.UnknownVal(cty.String)
		start := len(l.diags)
		b := l.open(block, &hcl.EvalContext{}, []string{"env!", "sensitive"})
		env, set := b.text("env")
		if set && !template.IsEnvName(env) {
			b.errorf("env", "Invalid credential",
				"env is the name of an environment variable, such as SERVICE_TOKEN, and never the secret itself.")
		} else if set {
			values[name] = cty.StringVal(l.references.marker(env))
			l.references.labels[env] = state.Label{Name: name, Position: position(block.DefRange)}
		}
		if isSensitive, set := b.boolean("sensitive"); isSensitive || !set {
			sensitive[env] = true
		}
		for _, d := range l.diags[start:] {
			d.Extra = withheld{} // people paste the secret itself into this block
		}
	}
	for env := range l.references.labels {
		l.references.notSensitive[env] = !sensitive[env]
	}
	l.scope.Variables["credential"] = cty.ObjectVal(values)
}
