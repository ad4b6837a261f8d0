package hclconfig

import (
	"crypto/rand"
	"slices"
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
	hosts        map[string][]string
}

// cwdMarker takes the place of an env in the marker of path.cwd, which travels in the same way.
const cwdMarker = "path.cwd"

const markerEnd = "\x00"

func newReferences() *references {
	return &references{
		open:         "\x00" + rand.Text() + ":",
		labels:       map[string]state.Label{},
		notSensitive: map[string]bool{},
		hosts:        map[string][]string{},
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
		switch _, known := r.labels[env]; {
		case closed && known:
			parts = append(parts, template.Part{Env: env})
		case closed && env == cwdMarker:
			parts = append(parts, template.Part{Cwd: true})
		default:
			return "", false
		}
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
	usesPath := func(t hcl.Traversal) bool { return t.RootName() == "path" || t.RootName() == "local" }
	if !ok || len(l.references.labels) == 0 && !slices.ContainsFunc(expr.Variables(), usesPath) {
		return
	}
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		if operation, ok := node.(*hclsyntax.BinaryOpExpr); ok {
			left, _ := operation.LHS.Value(scope) // problems are reported for the whole
			right, _ := operation.RHS.Value(scope)
			operands := cty.TupleVal([]cty.Value{left, right})
			if l.references.within(operands) != nil && !left.IsNull() && !right.IsNull() {
				l.errorAt(operation.Range(), "Credential in a comparison",
					"The value of a credential, or of path.cwd, is read only when connecting, "+
						"so nothing can depend on it.")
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
	shown := map[string]string{cwdMarker: "${path.cwd}"}
	for env, label := range r.labels {
		shown[env] = "${credential." + label.Name + "}"
	}
	for env, reference := range shown {
		marker := r.marker(env)
		escaped := strings.ReplaceAll(marker, "\x00", `\x00`)
		message = strings.ReplaceAll(strings.ReplaceAll(message, marker, reference), escaped, reference)
	}
	return message
}

// credentials puts credential.NAME and path.cwd in scope.
func (l *loader) credentials(blocks hcl.Blocks) {
	values := make(map[string]cty.Value)
	sensitive := make(map[string]bool) // by env, which several blocks may share
	for _, block := range blocks {
		name := block.Labels[0]
		values[name] = cty.UnknownVal(cty.String)
		start := len(l.diags)
		b := l.open(block, &hcl.EvalContext{}, []string{"env!", "sensitive", "hosts"})
		env, set := b.text("env")
		if set && !template.IsEnvName(env) {
			b.errorf("env", "Invalid credential",
				"env is the name of an environment variable, such as SERVICE_TOKEN, and never the secret itself.")
		} else if set {
			values[name] = cty.StringVal(l.references.marker(env))
			b.credentialHosts(env)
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
	l.globals.Variables["credential"] = cty.ObjectVal(values)
	cwd := cty.StringVal(l.references.marker(cwdMarker))
	l.globals.Variables["path"] = cty.ObjectVal(map[string]cty.Value{"cwd": cwd})
}

// credentialHosts refuses blocks that disagree on one value: the laxer would undo the other.
func (b *body) credentialHosts(env string) {
	start := len(b.diags)
	bound := b.hosts("hosts")
	other, shared := b.references.labels[env]
	switch {
	case len(b.diags) > start:
	case b.has("hosts") && bound == nil:
		b.errorf("hosts", "Invalid credential", "hosts must name at least one host. For no limit, leave it out.")
	case shared && !slices.Equal(bound, b.references.hosts[env]):
		b.errorf("hosts", "Invalid credential",
			"The credential at %s has the same env and other hosts. Give both the same.", other.Position)
	}
	b.references.hosts[env] = bound
}
