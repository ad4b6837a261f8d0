package validate

import (
	"encoding/json"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// decode converts JSON to the values that the library takes. The objects in metered get the format [meter].
func decode(n *exact.Node, metered map[*exact.Node]bool) (any, error) {
	d := decoder{metered: metered, short: make(map[string]any)}
	value := d.value(n)
	return value, d.err
}

type decoder struct {
	metered map[*exact.Node]bool
	short   map[string]any // by their text
	err     error
}

// value shares the short parts of a value that are alike. A text can hold
// millions of them, and each would take tens of times its length in memory.
func (d *decoder) value(n *exact.Node) any {
	const short, most = 12, 10_000
	if len(n.Raw) > short || d.metered != nil {
		return d.build(n)
	}
	if value, made := d.short[string(n.Raw)]; made {
		return value
	}
	value := d.build(n)
	if len(d.short) < most {
		d.short[string(n.Raw)] = value
	}
	return value
}

func (d *decoder) build(n *exact.Node) any {
	switch n.Kind() {
	case '{':
		object := make(map[string]any, len(n.Children))
		for _, m := range n.Children {
			object[m.Name] = d.value(m)
		}
		if d.metered[n] {
			object["format"] = meter
		}
		return object
	case '[':
		array := make([]any, len(n.Children))
		for i, e := range n.Children {
			array[i] = d.value(e)
		}
		return array
	case '"':
		return n.Text()
	case '0':
		if !n.Computable() {
			d.err = errLongNumber
		}
		return json.Number(n.Raw)
	case 't', 'f':
		return n.Kind() == 't'
	}
	return nil
}
