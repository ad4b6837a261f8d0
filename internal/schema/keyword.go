package schema

import "github.com/mcpctl/mcpctl/internal/exact"

// A form is what the value of a keyword has to be.
type form int

const (
	anyValue   form = iota // also of a keyword that is not known
	oneSchema              // items, which may also be a list before 2020-12
	schemaList             // allOf
	schemaMap              // properties
	nameList               // required
	nameLists              // dependentRequired, and dependencies, which may have schemas too
	typeNames              // type
	valueList              // enum
	number                 // minimum
	count                  // minLength
	flag                   // uniqueItems
	expression             // pattern
	reference              // $ref
	dialect                // $schema
	identifier             // $id, and all else that acts at a distance
	foreign                // of another dialect, or of one validator
	textNote               // description
	flagNote               // deprecated
	listNote               // examples
)

func formOf(keyword string) form {
	switch keyword {
	case "type":
		return typeNames
	case "description", "title", "format", "$comment", "contentEncoding", "contentMediaType":
		return textNote
	case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
		return schemaMap
	case "required":
		return nameList
	case "allOf", "anyOf", "oneOf", "prefixItems":
		return schemaList
	case "dependentRequired", "dependencies":
		return nameLists
	case "enum":
		return valueList
	case "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf":
		return number
	case "uniqueItems":
		return flag
	case "pattern":
		return expression
	case "$ref":
		return reference
	case "$schema":
		return dialect
	case "$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$recursiveAnchor", "$recursiveRef", "$vocabulary":
		return identifier
	case "id", "nullable", "$async",
		"formatMinimum", "formatMaximum", "formatExclusiveMinimum", "formatExclusiveMaximum":
		return foreign
	case "deprecated", "readOnly", "writeOnly":
		return flagNote
	case "examples":
		return listNote
	}
	switch {
	case holdsSchemas(keyword):
		return oneSchema
	case isLower(keyword) || isUpper(keyword):
		return count
	}
	return anyValue
}

// isNote reports whether a keyword only describes.
func (f form) isNote() bool { return f == textNote || f == flagNote || f == listNote }

// holdsSchemas reports whether a keyword's value is a schema or an array of schemas.
func holdsSchemas(keyword string) bool {
	switch keyword {
	case "items", "prefixItems", "additionalItems", "unevaluatedItems", "contains",
		"additionalProperties", "unevaluatedProperties", "propertyNames", "contentSchema",
		"allOf", "anyOf", "oneOf", "not", "if", "then", "else":
		return true
	}
	return false
}

// namesSchemas reports whether a keyword's value maps names to schemas.
func namesSchemas(keyword string) bool {
	switch keyword {
	case "properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions":
		return true
	}
	return false
}

// constrains reports whether a keyword has a say in which values are accepted.
func constrains(keyword *exact.Node) bool {
	switch name := keyword.Name; name {
	case "$defs", "definitions", "contentSchema":
		return false
	case "type", "enum", "const", "required", "pattern", "format", "multipleOf", "uniqueItems", "nullable",
		"dependentRequired", "$ref", "$dynamicRef", "$recursiveRef", "$id", "$anchor", "$dynamicAnchor":
		return true
	default:
		return holdsSchemas(name) || namesSchemas(name) || isLower(name) || isUpper(name)
	}
}

func isLower(keyword string) bool {
	switch keyword {
	case "minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties", "minContains":
		return true
	}
	return false
}

func isUpper(keyword string) bool {
	switch keyword {
	case "maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties", "maxContains":
		return true
	}
	return false
}
