package connect

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/address"
)

// entry returns the gateway's entry. To one that is there it only adds.
func (s *site) entry() (*exact.Node, error) {
	entry := exact.Object()
	if s.existing != nil {
		entry = s.existing.Entry.Node
	}
	if s.group.Client == clientfile.ACORN {
		transport, err := s.transport(cmp.Or(entry.Get("transport"), exact.Object()))
		return entry.With("transport", transport).With("allowed", s.withTools(entry.Get("allowed"))), err
	}
	entry, err := s.transport(entry)
	return s.withTimeouts(entry), err
}

// transport adds how the gateway is reached.
func (s *site) transport(entry *exact.Node) (*exact.Node, error) {
	if !s.isRemote() {
		return s.withEnv(s.withCommand(entry)), nil
	}
	client := s.group.Client
	if client == clientfile.ClaudeDesktop {
		return nil, fmt.Errorf("%s takes no URL in its file; add the gateway as a connector in its settings", client)
	}
	if s.existing == nil {
		entry = atURL(client, s.GatewayURL)
	}
	if s.TokenEnv == "" {
		return entry, nil
	}
	return withToken(client, entry, s.TokenEnv)
}

func atURL(client clientfile.Client, url string) *exact.Node {
	kind, member := "", "url"
	switch client {
	case clientfile.ClaudeCode, clientfile.VSCode, clientfile.Gemini:
		kind = "http"
	case clientfile.OpenCode:
		kind = "remote"
	case clientfile.ACORN:
		kind = "streamable-http"
	case clientfile.Windsurf:
		member = "serverUrl"
	}
	return ofType(kind).With(member, exact.String(url))
}

func ofType(kind string) *exact.Node {
	if kind == "" {
		return exact.Object()
	}
	return exact.Object(exact.String(kind).Named("type"))
}

func withToken(client clientfile.Client, entry *exact.Node, env string) (*exact.Node, error) {
	switch client {
	case clientfile.Codex:
		return entry.With("bearer_token_env_var", exact.String(env)), nil
	case clientfile.ACORN:
		return entry.With("bearer_token_env", exact.String(env)), nil
	case clientfile.Zed:
		return nil, fmt.Errorf("%s cannot take a token from a variable; leave out --token-env, and it logs in", client)
	case clientfile.OpenCode:
		entry = entry.With("oauth", &exact.Node{Raw: []byte("false")}) // or a wrong token would start a login
	}
	// A header that is there may be the only home of a token.
	headers := cmp.Or(entry.Get("headers"), exact.Object())
	isAuthorization := func(header *exact.Node) bool { return strings.EqualFold(header.Name, "Authorization") }
	if slices.ContainsFunc(headers.Members(), isAuthorization) {
		return entry, nil
	}
	return entry.With("headers", headers.With("Authorization", exact.String("Bearer "+client.Reference(env)))), nil
}

// withTimeouts gives the gateway as long as the slowest server that it replaces, where that is beyond the default.
func (s *site) withTimeouts(entry *exact.Node) *exact.Node {
	member, longest := "timeout", 60.0
	switch s.group.Client {
	case clientfile.Codex:
		member = "tool_timeout_sec"
	case clientfile.Gemini:
		longest = 600_000
	case clientfile.Zed:
	default:
		return entry
	}
	longest = max(longest, clientfile.Number(entry.Get(member)))
	for _, v := range s.leaving {
		if timeout := v.Entry.Get(member); clientfile.Number(timeout) > longest {
			entry, longest = entry.With(member, timeout), clientfile.Number(timeout)
		}
	}
	return entry
}

// withTools adds the gateway's tools to the list of ACORN, which calls no others.
func (s *site) withTools(allowed *exact.Node) *exact.Node {
	members := slices.Clone(allowed.Members())
	for _, addr := range s.Lock.Addresses() {
		server := s.Lock.Servers[addr]
		prefix := address.Prefix(addr, server.Options.Handle)
		for _, tool := range slices.Sorted(maps.Keys(server.Policies)) {
			name := address.InGateway(prefix, tool)
			if !slices.ContainsFunc(members, func(m *exact.Node) bool { return m.Name == name }) {
				effects := array(server.Policies[tool].Effects).Named("effects")
				members = append(members, exact.Object(effects).Named(name))
			}
		}
	}
	return exact.Object(members...)
}

func array[S ~string](texts []S) *exact.Node {
	var elements []*exact.Node
	for _, text := range texts {
		elements = append(elements, exact.String(string(text)))
	}
	return exact.Array(elements...)
}
