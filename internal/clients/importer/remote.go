package importer

import (
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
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
	e := &endpoint{block: block{header: "http"}, sent: r.launch.Headers}
	switch {
	case transport == "ws" || transport == "websocket":
		r.foundIn(url, secret.Endpoint, "its URL")
		return errors.New("mcpctl has no WebSocket transport")
	case transport == "sse":
		e.header = "sse"
	case isUnstated && strings.HasSuffix(strings.TrimSuffix(withoutQuery, "/"), "/sse"):
		e.header = "sse"
		r.note("Its URL ends in /sse, so it got an sse block. If it speaks Streamable HTTP, write http.")
	}

	url = r.moveLogin(url, e)
	var err error
	r.launch.URL, err = r.url(url)
	if err != nil {
		return err
	}
	e.set("url", join(r.launch.URL))

	r.headers(e)
	switchedOff := r.take("f", "oauth")
	hasNoLogin := switchedOff != nil || r.client == clientfile.ACORN
	if e.sent["authorization"] == nil && e.header == "http" && !hasNoLogin {
		e.blocks = r.oauth()
	}
	r.server.transport = e.block
	return nil
}

var urlWithLogin = lazy.Regexp(`^(\w+://)([^/?#]*)@`)

// moveLogin makes a header of a URL's user and password, which no configuration may have there. It returns the rest.
func (r *reader) moveLogin(url string, e *endpoint) string {
	match := urlWithLogin().FindStringSubmatch(url)
	if match == nil {
		return url
	}
	encoded := base64.StdEncoding.EncodeToString([]byte(match[2]))
	login := r.newSecret("BASIC_AUTH", encoded, "the user:password, in base64, that is", "its URL")
	e.setHeader("Authorization", Text{{Text: "Basic "}, login})
	return match[1] + url[len(match[0]):]
}

// An endpoint is an http or sse block in the making.
type endpoint struct {
	block
	headers block
	sent    map[string]Text // by the header's name in lower case
}

// takes reports whether a header is one that a configuration may set, and is not set yet.
func (e *endpoint) takes(name string) bool {
	_, isRepeated := e.sent[strings.ToLower(name)]
	return wire.IsHeaderName(name) && !wire.IsReservedHeader(name) && !isRepeated
}

func (e *endpoint) setHeader(name string, value Text) {
	lower := strings.ToLower(name)
	e.sent[lower] = value
	if lower == "authorization" && len(value) == 2 && value[0].Text == "Bearer " {
		e.set("bearer_token", value[1].expression)
	} else {
		e.headers.set(key(name), join(value))
	}
}

// headers reads each way in which a client sets a header.
func (r *reader) headers(e *endpoint) {
	tokenEnv := r.take(`"`, "bearer_token_env_var", "bearer_token_env")
	switch {
	case tokenEnv == nil:
	case e.takes("Authorization"):
		e.setHeader("Authorization", append(Text{{Text: "Bearer "}}, r.byName(tokenEnv.Text())...))
	default:
		r.noteDropped("Authorization")
	}
	written := r.take("{", "headers", "http_headers").Members()
	for _, m := range written {
		value := strings.Join(strings.Fields(scalar(m)), " ")
		switch {
		case m.Kind() == 'n' || value == "":
			r.note("Not carried over: the header %q, which has no value.", m.Name)
		case e.takes(m.Name):
			e.setHeader(m.Name, r.header(m.Name, value))
		default:
			r.noteDropped(m.Name)
			r.foundIn(value, m.Name, "its header "+m.Name)
		}
	}
	byName := r.take("{", "env_http_headers").Members()
	for _, m := range byName {
		if e.takes(m.Name) {
			e.setHeader(m.Name, r.byName(scalar(m)))
		} else {
			r.noteDropped(m.Name)
		}
	}
	e.set("headers", e.headers.object())
}

func (r *reader) noteDropped(header string) {
	r.note("Not carried over: the header %q, which is not valid, is set by the protocol, or is there twice.", header)
}

// header makes a credential of any literal Authorization, whatever it looks like.
func (r *reader) header(name, value string) Text {
	place := "its header " + name
	parts := r.parts(value, false)
	hasReference := slices.ContainsFunc(parts, func(p Part) bool { return !p.IsText() })
	if hasReference || !strings.HasSuffix(strings.ToLower(name), "authorization") {
		return r.withoutSecrets(parts, name, place)
	}
	scheme, token, found := strings.Cut(value, " ")
	if !found || len(scheme) > len("Negotiate") {
		return Text{r.newSecret("AUTHORIZATION", value, "the value", place)}
	}
	return Text{{Text: scheme + " "}, r.newSecret("TOKEN", token, "the token", place)}
}

// noteLogin is for a server with no credential. Most clients log in when one asks, and their files do not show it.
func (r *reader) noteLogin() {
	url, _ := r.launch.URL.Literal()
	isCredential := func(p Part) bool { return !p.IsText() && !p.Locked }
	sent := slices.Concat(r.launch.URL, slices.Concat(slices.Collect(maps.Values(r.launch.Headers))...))
	if !strings.HasPrefix(url, "http:") && !slices.ContainsFunc(sent, isCredential) {
		r.note(`If it needs a login, add oauth {} to its http block and run "mcpctl login %s".`, r.server.name)
	}
}

// oauth returns the block for a login, if the entry asks for one.
func (r *reader) oauth() []block {
	settings := r.take("{t", "oauth", "auth")
	if settings == nil {
		r.noteLogin()
		return nil
	}
	r.findSecrets(settings, "", settings.Name)
	b := block{header: "oauth"}
	for _, m := range settings.Members() {
		name := strings.ToLower(strings.ReplaceAll(m.Name, "_", ""))
		switch {
		case name == "clientid" && !isBlank(scalar(m)):
			source, _ := r.fixed(scalar(m), "client_id")
			b.set("client_id", source)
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
