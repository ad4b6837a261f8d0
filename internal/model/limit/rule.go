package limit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A refusal is a value that a limit does not permit.
type refusal struct{ why string }

// descend judges what lies in a value at the steps from depth on. A name leads into each element of an array.
func (r *rule) descend(value *exact.Node, depth int) (*exact.Node, *refusal) {
	if depth == len(r.steps) {
		return r.judge(value)
	}
	name := r.steps[depth]
	index, err := strconv.Atoi(name)
	switch kind := value.Kind(); {
	case kind == '{':
		return r.member(value, depth)
	case kind == '[' && err == nil && index >= 0 && index < len(value.Children):
		return eachElement(value, func(i int, element *exact.Node) (*exact.Node, *refusal) {
			if i != index {
				return element, nil
			}
			return r.descend(element, depth+1)
		})
	case kind == '[' && err != nil && len(value.Children) > 0:
		return eachElement(value, func(_ int, element *exact.Node) (*exact.Node, *refusal) {
			return r.descend(element, depth)
		})
	case kind == '[' && err != nil:
		return value, r.mayBeEmpty()
	case kind == '[' || kind == 'n':
		_, refused := r.missing(depth)
		return value, refused
	}
	// A server might read the text of an object as that object.
	return nil, &refusal{"what holds it is not an object"}
}

func (r *rule) member(object *exact.Node, depth int) (*exact.Node, *refusal) {
	name := r.steps[depth]
	// A server written in Go may read "Mode" for "mode".
	isTwin := func(m *exact.Node) bool { return m.Name != name && strings.EqualFold(m.Name, name) }
	if slices.ContainsFunc(object.Children, isTwin) {
		return nil, &refusal{"its name may not be given in another case"}
	}

	given := object.Get(name)
	var judged *exact.Node
	var refused *refusal
	if given == nil || given.Kind() == 'n' && r.takesNullForMissing(depth) {
		judged, refused = r.missing(depth)
	} else {
		judged, refused = r.descend(given, depth+1)
	}
	if judged == nil || judged == given {
		return object, refused
	}
	return object.With(name, judged), nil
}

// takesNullForMissing reports whether null at a step stands for an argument that is left out, as many models mean it.
func (r *rule) takesNullForMissing(depth int) bool {
	if depth < len(r.steps)-1 {
		return true
	}
	_, refused := r.judge(&exact.Node{Raw: []byte("null")})
	return refused != nil && r.Optional && !r.Absent
}

// missing judges the step at depth where it is left out. It returns what to put there, or nil.
func (r *rule) missing(depth int) (*exact.Node, *refusal) {
	for at := depth; at < len(r.steps) && len(r.tests) > 0; at++ {
		if r.defaults[at] == nil {
			continue
		}
		lenient := *r
		lenient.Absent = false // the caller has not given it
		judged, refused := lenient.descend(r.defaults[at], at+1)
		switch {
		case refused != nil:
			return nil, &refusal{"it is left out, and its default is not within that"}
		case at > depth || r.Absent:
			return nil, nil
		}
		return judged, nil
	}
	if !r.Optional {
		return nil, &refusal{"it is left out"}
	}
	return nil, nil
}

func (r *rule) judge(value *exact.Node) (*exact.Node, *refusal) {
	if r.Absent {
		return nil, new(refusal)
	}
	for _, t := range r.tests {
		var refused *refusal
		value, refused = r.bind(t, value)
		if refused != nil {
			return nil, refused
		}
	}
	return value, nil
}

// bind puts a value to a test, or else each element of it.
func (r *rule) bind(t test, value *exact.Node) (*exact.Node, *refusal) {
	judged, refused := t(value)
	switch {
	case refused == nil || value.Kind() != '[':
		return judged, refused
	case len(value.Children) == 0:
		return value, r.mayBeEmpty()
	}
	return eachElement(value, func(_ int, element *exact.Node) (*exact.Node, *refusal) { return t(element) })
}

// mayBeEmpty refuses an empty list, which many tools take for "all", unless the limit is optional.
func (r *rule) mayBeEmpty() *refusal {
	if r.Optional {
		return nil
	}
	return &refusal{"the list is empty"}
}

// eachElement returns the array itself if judge changes none of its elements.
func eachElement(array *exact.Node, judge func(int, *exact.Node) (*exact.Node, *refusal)) (*exact.Node, *refusal) {
	judged := make([]*exact.Node, len(array.Children))
	for i, element := range array.Children {
		var refused *refusal
		judged[i], refused = judge(i, element)
		if refused != nil {
			return nil, refused
		}
	}
	if slices.Equal(judged, array.Children) {
		return array, nil
	}
	return exact.Array(judged...), nil
}
