package session

import (
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// An answer is a response from the server.
type answer struct {
	*jsonrpc.Response
	result Result
	// doubtful marks one that shares its line with other text, or is broken. It may be the answer,
	// or only a log of it, so it counts if no other has come within [benefitOfDoubt].
	doubtful bool
}

// A Result is taken apart by the same pass that finds its end, since it may be large.
// It is JSON by [exact.Lenient], with any secrets still in it.
type Result struct {
	Raw []byte
	// Members is nil unless it is an object with distinct members.
	Members map[string][]byte

	lists map[string][][]byte // the entries of each member that is named like a list, up to one past their limit
}

func readResult(r *exact.Reader) (result Result, err error) {
	if r.Kind() != '{' {
		result.Raw, err = r.Value()
		return result, err
	}
	members := make(map[string][]byte)
	distinct := true
	result.Raw, err = r.Object(func(name string) (err error) {
		distinct = distinct && members[name] == nil
		if isListMember(name) && r.Kind() == '[' {
			members[name], err = result.readList(r, name)
		} else {
			members[name], err = r.Value()
		}
		return err
	})
	if distinct {
		result.Members = members
	}
	return result, err
}

func isListMember(name string) bool {
	return slices.ContainsFunc(state.ListKinds(), func(kind state.Kind) bool { return listOf(kind).member == name })
}

func (result *Result) readList(r *exact.Reader, name string) ([]byte, error) {
	var entries [][]byte
	array, err := r.Array(func() error {
		entry, err := r.Value()
		if len(entries) <= maxEntries {
			entries = append(entries, entry)
		}
		return err
	})
	if result.lists == nil {
		result.lists = make(map[string][][]byte)
	}
	result.lists[name] = entries
	return array, err
}
