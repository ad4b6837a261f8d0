package schema

import (
	"bytes"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/schema/pattern"
)

// IsPlain reports whether every validator can compile s as it is, whichever draft it takes it for.
// Nearly all schemas are plain, and this is far quicker than compiling. One that is not may still be valid.
func IsPlain(s *exact.Node) bool {
	return s.Kind() == '{' && !isShape(s) && newInspection(s).schema(s)
}

// An inspection finds what is not plain in one document.
type inspection struct {
	root *exact.Node
	doc  *Document // once there is a reference
}

func newInspection(root *exact.Node) *inspection { return &inspection{root: root} }

func (in *inspection) schema(s *exact.Node) bool {
	for _, keyword := range s.Members() {
		if !in.keyword(s, keyword) {
			return false
		}
		switch formOf(keyword.Name) {
		case oneSchema:
			if !in.schema(keyword) {
				return false
			}
		case schemaList, schemaMap, nameLists:
			if !all(keyword.Children, in.schema) {
				return false
			}
		}
	}
	return true
}

// keyword reports whether one keyword of s is plain, whatever is in its subschemas.
func (in *inspection) keyword(s, k *exact.Node) bool {
	kind := k.Kind()
	switch formOf(k.Name) {
	case oneSchema:
		return isSchema(k)
	case schemaList:
		return len(k.Elements()) > 0 && all(k.Children, isSchema)
	case schemaMap:
		hasPlainName := func(m *exact.Node) bool { return k.Name != "patternProperties" || isPlainPattern(m.Name) }
		return kind == '{' && all(k.Children, isSchema) && all(k.Children, hasPlainName)
	case nameList:
		return isNameList(k)
	case nameLists:
		fits := func(m *exact.Node) bool { return isNameList(m) || k.Name == "dependencies" && isSchema(m) }
		return kind == '{' && all(k.Children, fits)
	case typeNames:
		isTypeName := func(n *exact.Node) bool { return isType(n.Text()) }
		return isTypeName(k) || isNameList(k) && len(k.Children) > 0 && all(k.Children, isTypeName)
	case valueList:
		return len(k.Elements()) > 0 && len(distinct(k.Children)) == len(k.Children)
	case number:
		return k.Computable() && (k.Name != "multipleOf" || sign(k) > 0)
	case count:
		return isCount(k)
	case flag, flagNote:
		return kind == 't' || kind == 'f'
	case expression:
		return kind == '"' && isPlainPattern(k.Text())
	case reference:
		return in.reference(s, k.Text())
	case dialect:
		_, standard := draftOf(k)
		return standard
	case identifier, foreign:
		return false
	case textNote:
		return kind == '"'
	case listNote:
		return kind == '['
	}
	// Ajv takes any object under a keyword that it does not know for a schema, and registers its name.
	isData := kind != '{' || k.Name == "default" || k.Name == "const"
	return isData || !bytes.Contains(k.Raw, []byte(`"$id"`)) && !bytes.Contains(k.Raw, []byte(`nchor"`))
}

// reference reports whether ref leads to a subschema, which is inspected where it stands.
func (in *inspection) reference(s *exact.Node, ref string) bool {
	if in.doc == nil {
		in.doc = NewDocument(in.root)
	}
	target, pointer := in.doc.Resolve(ref)
	return target != nil && isSchema(target) && isSubschemaPointer(pointer) && escapeFragment(ref) == ref &&
		in.doc.Target(in.doc.Follow(s)) == nil
}

// isSubschemaPointer reports whether a pointer goes through nothing but the keywords that have subschemas.
func isSubschemaPointer(pointer string) bool {
	for steps := strings.Split(pointer, "/")[1:]; len(steps) > 0; {
		switch f := formOf(steps[0]); {
		case f == oneSchema:
			steps = steps[1:]
		case f == schemaMap && len(steps) > 1, f == schemaList && len(steps) > 1 && isIndex(steps[1]):
			steps = steps[2:]
		default:
			return false
		}
	}
	return true
}

func isIndex(step string) bool {
	return step == "0" || step != "" && step[0] != '0' && strings.Trim(step, "0123456789") == ""
}

func isPlainPattern(source string) bool {
	translated, portable := pattern.Translate(source)
	return portable && translated == source
}

func isType(name string) bool {
	switch name {
	case "string", "object", "array", "number", "integer", "boolean", "null":
		return true
	}
	return false
}

func isNameList(n *exact.Node) bool {
	isText := func(e *exact.Node) bool { return e.Kind() == '"' }
	return n.Kind() == '[' && all(n.Children, isText) && len(distinct(n.Children)) == len(n.Children)
}

func isCount(n *exact.Node) bool {
	value, valid := n.Number()
	return valid && value.IsInt() && value.Sign() >= 0
}

// sign returns 0 for what is not a number.
func sign(n *exact.Node) int {
	value, valid := n.Number()
	if !valid {
		return 0
	}
	return value.Sign()
}

// distinct returns values without those that repeat an earlier one.
func distinct(values []*exact.Node) []*exact.Node {
	if len(values) < 2 {
		return values
	}
	seen := make(map[string]bool, len(values))
	kept := make([]*exact.Node, 0, len(values))
	for _, value := range values {
		key := exact.Key(value)
		if !seen[key] {
			kept = append(kept, value)
		}
		seen[key] = true
	}
	return kept
}

func all(nodes []*exact.Node, holds func(*exact.Node) bool) bool {
	return !slices.ContainsFunc(nodes, func(n *exact.Node) bool { return !holds(n) })
}
