package hclconfig

import (
	"crypto/rand"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/state"
)

// references carries credentials through expressions. credential.NAME evaluates
// to a marker that holds a random nonce, which no literal text can imitate.
type references struct {
	open         string
	labels       map[string]state.Label // by variable
	notSensitive map[string]bool
}

const markerEnd = "\x00"

func newReferences() *references {
	return &references{open: "\x00" + rand.Text() + ":", labels: map[string]state.Label{}, notSensitive: map[string]bool{}}
}

func (r *references) marker(variable string) string { return r.open + variable + markerEnd }

// template turns markers into references. It fails if one was cut.
func (r *references) template(text string) (t state.Template, whole bool) {
	var parts []state.Part
	for {
		literal, rest, found := strings.Cut(text, r.open)
		if parts = append(parts, state.Part{Text: literal}); !found || strings.Contains(literal, markerEnd) {
			return state.NewTemplate(parts...), !strings.Contains(literal, markerEnd)
		}
		variable, rest, closed := strings.Cut(rest, markerEnd)
		if _, known := r.labels[variable]; !closed || !known {
			return "", false
		}
		parts, text = append(parts, state.Part{Variable: variable}), rest
	}
}

// within returns the strings in a value that hold a marker, or a piece of one.
func (r *references) within(value cty.Value) (texts []string) {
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
			if v.IsKnown() && !v.IsNull() && v.Type() == cty.String && strings.Contains(v.AsString(), markerEnd) {
				texts = append(texts, v.AsString())
			}
		}
		return true, nil
	})
	return texts
}

// variablesIn returns the variables of the whole markers in values.
func (r *references) variablesIn(values ...cty.Value) map[string]bool {
	variables := make(map[string]bool)
	for _, text := range r.within(cty.TupleVal(values)) {
		t, _ := r.template(text)
		for _, part := range t.Parts() {
			variables[part.Variable] = true
		}
	}
	delete(variables, "")
	return variables
}

// display keeps markers out of a message.
func (r *references) display(message string) string {
	for variable, label := range r.labels {
		marker := r.marker(variable)
		shown := "${credential." + label.Name + "}"
		message = strings.NewReplacer(marker, shown, strings.ReplaceAll(marker, "\x00", `\x00`), shown).Replace(message)
	}
	return message
}

func (l *loader) credentials(blocks hcl.Blocks) {
	values := make(map[string]cty.Value)
	var sensitive []string
	for _, block := range blocks {
		name := block.Labels[0]
		values[name] = cty.UnknownVal(cty.String)
		start := len(l.diags)
		b := l.open(block, &hcl.EvalContext{}, []string{"env!", "sensitive"})
		variable, set := b.text("env")
		if set && !state.IsVariable(variable) {
			b.errorf("env", "Invalid credential", "env is the name of an environment variable, such as SERVICE_TOKEN, and never the secret itself.")
		} else if set {
			values[name] = cty.StringVal(l.references.marker(variable))
			l.references.labels[variable] = state.Label{Name: name, Position: position(block.DefRange)}
		}
		if isSensitive, set := b.boolean("sensitive"); isSensitive || !set {
			sensitive = append(sensitive, variable)
		}
		for _, d := range l.diags[start:] {
			d.Extra = withheld{} // people paste the secret itself into this block
		}
	}
	for variable := range l.references.labels {
		l.references.notSensitive[variable] = !slices.Contains(sensitive, variable)
	}
	l.scope.Variables["credential"] = cty.ObjectVal(values)
}
