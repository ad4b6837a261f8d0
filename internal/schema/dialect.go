package schema

import (
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A draft is a release of JSON Schema.
type draft int

const (
	unknownDraft draft = iota
	draft4             // and the one before it
	draft7             // and the one before it
	draft2019
	draft2020
)

// draftOf reads the value of $schema. standard is false for a spelling that some validators refuse.
// Without a value a schema is of 2020-12, as MCP has it.
func draftOf(declared *exact.Node) (d draft, standard bool) {
	uri := strings.TrimSuffix(declared.Text(), "#")
	uri = strings.TrimPrefix(strings.TrimPrefix(uri, "https://"), "http://")
	switch uri {
	case "json-schema.org/draft-07/schema", "json-schema.org/draft-06/schema":
		return draft7, true
	case "json-schema.org/draft/2020-12/schema":
		return draft2020, true
	case "json-schema.org/draft/2019-09/schema":
		return draft2019, true
	case "json-schema.org/draft-04/schema", "json-schema.org/draft-03/schema":
		return draft4, false
	case "json-schema.org/draft/07/schema", "json-schema.org/draft-7/schema", "json-schema.org/draft-07":
		return draft7, false
	case "", "json-schema.org/schema", "json-schema.org/draft-2020-12/schema",
		"spec.openapis.org/oas/3.1/dialect/base":
		return draft2020, false
	}
	return unknownDraft, false
}

// standardDialect returns the $schema of a repaired schema. Once repaired, draft-04 is draft-07.
func standardDialect(declared *exact.Node) *exact.Node {
	switch d, standard := draftOf(declared); {
	case standard || d == unknownDraft:
		return declared
	case d == draft2020:
		return nil
	}
	return exact.String("http://json-schema.org/draft-07/schema#")
}
