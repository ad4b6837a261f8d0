package importer

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/wire"
)

// remote reads the URL of a server and how to authenticate to it. transport is the entry's word for it, if any.
func (r *reader) remote(transport string) error {
	member := r.take(`"`, "httpUrl", "url", "serverUrl")
	if member == nil {
		return errors.New("it has neither a command nor a URL (an extension may supply it)")
	}
	url := strings.TrimSpace(member.Text())
	withoutQuery, _, _ := strings.Cut(url, "?")
	isUnstated := (transport == "" || transport == "remote") && member.Name != "httpUrl"
	e := &endpoint{block: block{header: "http"}, seen: make(map[string]bool)}
	switch {
	case transport == "ws" || transport == "websocket":
		return errors.New("mcpctl has no WebSocket transport")
	case transport == "sse":
		e.header = "sse"
	case isUnstated && strings.HasSuffix(strings.TrimSuffix(withoutQuery, "/"), "/sse"):
		e.header = "sse"
		r.note("Its URL ends in /sse, so it got an sse block. If it speaks Streamable HTTP, write http.")
	}

	// A configuration may not have a user or a password in a URL.
	if userinfo := regexp.MustCompile(`^(\w+://)[^/?#]*@`); userinfo.MatchString(url) {
		url = userinfo.ReplaceAllString(url, "$1")
		login := r.newSecret("BASIC_AUTH", "", "the user:password of its URL, in base64")
		e.headers.set("Authorization", join([]piece{{text: "Basic "}, {expression: login}}))
		e.seen["authorization"] = true
	}
	source, err := r.url(url)
	if err != nil {
		return err
	}
	e.set("url", source)

	r.headers(e)
	if !e.seen["authorization"] && e.header == "http" {
		e.blocks = r.oauth()
	}
	r.server.transport = e.block
	return nil
}

// An endpoint is an http or sse block in the making.
type endpoint struct {
	block
	headers block
	seen    map[string]bool // the headers that it sends, in lower case
}

// headers reads each way in which a client sets a header.
func (r *reader) headers(e *endpoint) {
	tokenEnv := r.take(`"`, "bearer_token_env_var", "bearer_token_env")
	if tokenEnv != nil && !e.seen["authorization"] {
		e.set("bearer_token", r.credential(tokenEnv.Text()))
		e.seen["authorization"] = true
	}
	written := r.take("{", "headers", "http_headers").Members()
	for _, m := range written {
		r.addHeader(e, m.Name, func() string { return r.header(m.Name, strings.Join(strings.Fields(scalar(m)), " ")) })
	}
	byName := r.take("{", "env_http_headers").Members()
	for _, m := range byName {
		r.addHeader(e, m.Name, func() string { return r.credential(scalar(m)) })
	}
	e.set("headers", e.headers.object())
}

// addHeader calls source only for a header that is kept, since that may declare a credential.
func (r *reader) addHeader(e *endpoint, name string, source func() string) {
	lower := strings.ToLower(name)
	if !wire.IsHeaderName(name) || wire.IsReservedHeader(name) || e.seen[lower] {
		r.note("Not carried over: the header %q, which is not valid, is set by the protocol, or is there twice.", name)
		return
	}
	e.seen[lower] = true
	value := source()
	token := regexp.MustCompile(`^"Bearer \$\{(credential\.\w+)\}"$`).FindStringSubmatch(value)
	if token != nil && lower == "authorization" {
		e.set("bearer_token", token[1])
	} else {
		e.headers.set(key(name), value)
	}
}

// header makes a credential of any literal Authorization, whatever it looks like.
func (r *reader) header(name, value string) string {
	pieces := r.pieces(value, false)
	hasReference := slices.ContainsFunc(pieces, func(p piece) bool { return p.expression != "" })
	if hasReference || !strings.HasSuffix(strings.ToLower(name), "authorization") {
		return join(r.withoutSecrets(pieces, name, "its header "+name))
	}
	scheme, token, found := strings.Cut(value, " ")
	if !found || len(scheme) > len("Negotiate") {
		return r.newSecret("AUTHORIZATION", value, "the value of its header "+name)
	}
	expression := r.newSecret("TOKEN", token, "the token in its header "+name)
	return join([]piece{{text: scheme + " "}, {expression: expression}})
}

// oauth returns the block for a login, if the entry asks for one.
func (r *reader) oauth() []block {
	settings := r.take("{t", "oauth", "auth")
	if settings == nil {
		return nil
	}
	b := block{header: "oauth"}
	for _, m := range settings.Members() {
		name := strings.ToLower(strings.ReplaceAll(m.Name, "_", ""))
		switch {
		case name == "clientid" && !isBlank(scalar(m)):
			b.set("client_id", r.fixed(scalar(m), "client_id"))
		case name == "scopes" || name == "scope":
			b.set("scopes", quotedList(slices.DeleteFunc(strings.Fields(strings.Join(scalars(m), " ")), isBlank)))
		case name == "clientsecret":
			r.note(`Not carried over: its OAuth client secret. ` +
				`Add issuer, client_secret and grant = "authorization_code" to the oauth block.`)
		case name != "enabled":
			r.note("Not carried over: %s.%s.", settings.Name, m.Name)
		}
	}
	r.note(`Run "mcpctl login %s" before the first plan.`, r.server.name)
	return []block{b}
}
