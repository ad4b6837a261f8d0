package exact

import "slices"

// Map returns n with each member or element replaced, less those that become nil.
// It returns n itself if all stay as they are.
func (n *Node) Map(replace func(*Node) *Node) *Node {
	var children []*Node
	for i, child := range n.Children {
		replaced := replace(child)
		if replaced == child {
			continue
		}
		if children == nil {
			children = slices.Clone(n.Children)
		}
		children[i] = replaced.Named(child.Name)
	}
	if children == nil {
		return n
	}
	return container(n.Raw[0], n.Raw[len(n.Raw)-1], children)
}
