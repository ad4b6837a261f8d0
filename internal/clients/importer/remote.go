package importer

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/wire"
)

func (r *reader) remote(url *exact.Node, transport string) error {
	address := strings.TrimSpace(url.Text())
	path, _, _ := strings.Cut(address, "?")
	t := block{header: "http"}
	switch {
	case transport == "ws" || transport == "websocket":
		return errors.New("mcpctl has no WebSocket transport")
	case transport == "sse":
		t.header = "sse"
	case (transport == "" || transport == "remote") && url.Name != "httpUrl" && strings.HasSuffix(strings.TrimSuffix(path, "/"), "/sse"):
		t.header = "sse"
		r.note("Its URL ends in /sse, so it got an sse block. If it speaks Streamable HTTP, write http.")
	}

	var headers block
	authorized := false
	if userinfo := regexp.MustCompile(`^(\w+://)[^/?#]*@`); userinfo.MatchString(address) {
		address, authorized = userinfo.ReplaceAllString(address, "$1"), true
		headers.set("Authorization", join([]piece{{text: "Basic "}, {expression: r.newSecret("BASIC_AUTH", "", "the user:password of its URL, in base64")}}))
	}
	source, err := r.url(address)
	if err != nil {
		return err
	}
	t.set("url", source)

	if variable := r.take(`"`, "bearer_token_env_var", "bearer_token_env"); variable != nil && !authorized {
		t.set("bearer_token", r.credential(variable.Text()))
		authorized = true
	}
	seen := make(map[string]bool)
	add := func(name string, source func() string) {
		lower := strings.ToLower(name)
		if !wire.IsHeaderName(name) || wire.IsReservedHeader(name) || seen[lower] || lower == "authorization" && authorized {
			r.note("Not carried over: the header %q, which is not valid, is set by the protocol, or is there twice.", name)
			return
		}
		seen[lower], authorized = true, authorized || lower == "authorization"
		value := source()
		if token := regexp.MustCompile(`^"Bearer \$\{(credential\.\w+)\}"$`).FindStringSubmatch(value); token != nil && lower == "authorization" {
			t.set("bearer_token", token[1])
		} else {
			headers.set(key(name), value)
		}
	}
	for _, m := range r.take("{", "headers", "http_headers").Members() {
		add(m.Name, func() string { return r.header(m.Name, strings.Join(strings.Fields(scalar(m)), " ")) })
	}
	for _, m := range r.take("{", "env_http_headers").Members() {
		add(m.Name, func() string { return r.credential(scalar(m)) })
	}
	t.set("headers", headers.object())
	if !authorized && t.header == "http" {
		t.blocks = r.oauth()
	}
	r.server.transport = t
	return nil
}

// header makes a credential of any literal Authorization, whatever it looks like.
func (r *reader) header(name, value string) string {
	pieces := r.pieces(value, false)
	if !strings.HasSuffix(strings.ToLower(name), "authorization") || len(pieces) > 1 || len(pieces) == 1 && pieces[0].expression != "" {
		return join(r.withoutSecrets(pieces, name, "its header "+name))
	}
	scheme, token, found := strings.Cut(value, " ")
	if !found || len(scheme) > len("Negotiate") {
		return r.newSecret("AUTHORIZATION", value, "the value of its header "+name)
	}
	return join([]piece{{text: scheme + " "}, {expression: r.newSecret("TOKEN", token, "the token in its header "+name)}})
}

func (r *reader) oauth() []block {
	settings := r.take("{t", "oauth", "auth")
	if settings == nil {
		return nil
	}
	b := block{header: "oauth"}
	for _, m := range settings.Members() {
		switch name := strings.ToLower(strings.ReplaceAll(m.Name, "_", "")); {
		case name == "clientid" && !isBlank(scalar(m)):
			b.set("client_id", r.fixed(scalar(m), "client_id"))
		case name == "scopes" || name == "scope":
			b.set("scopes", quotedList(slices.DeleteFunc(strings.Fields(strings.Join(scalars(m), " ")), isBlank)))
		case name == "clientsecret":
			r.note(`Not carried over: its OAuth client secret. Add issuer, client_secret and grant = "authorization_code" to the oauth block.`)
		case name != "enabled":
			r.note("Not carried over: %s.%s.", settings.Name, m.Name)
		}
	}
	r.note(`Run "mcpctl login %s" before the first plan.`, r.server.name)
	return []block{b}
}

// url makes a variable of a reference before the path: who is trusted must be in the lock.
func (r *reader) url(address string) (string, error) {
	var head, sample string
	rest := address
	for rest != "" && !pastHost(sample) {
		n := 1
		if match := r.syntax.pattern().FindStringSubmatchIndex(rest); match != nil && match[0] == 0 {
			n = match[1]
			_, fallback, _ := strings.Cut(strings.TrimSuffix(rest[:n], "}"), ":-")
			switch {
			case sample == "":
				sample = cmp.Or(fallback, "https://localhost")
			case strings.HasSuffix(sample, ":"):
				sample += cmp.Or(fallback, "1")
			default:
				sample += cmp.Or(fallback, "localhost")
			}
		} else {
			sample += rest[:1]
		}
		head, rest = head+rest[:n], rest[n:]
	}
	if err := wire.CheckURL(template.Join(template.Part{Text: sample + r.syntax.pattern().ReplaceAllString(rest, "x")})); err != nil {
		return "", err
	}
	// Hosted servers often have their key as a UUID in the path.
	pieces := r.pieces(head, true)
	if key := regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`).FindStringIndex(rest); key != nil {
		pieces = append(pieces, r.withoutSecrets(r.pieces(rest[:key[0]], false), "", "its URL")...)
		pieces, rest = append(pieces, piece{expression: r.newSecret("URL_KEY", rest[key[0]:key[1]], "the UUID in its URL")}), rest[key[1]:]
	}
	return join(append(pieces, r.withoutSecrets(r.pieces(rest, false), "", "its URL")...)), nil
}

func pastHost(url string) bool {
	_, rest, _ := strings.Cut(url, "://")
	return strings.ContainsAny(rest, "/?")
}
