package oauth

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// An answer is an HTTP status and the members of its body. They are read one by one, so that an odd
// member that is not needed, such as a date in another form, does no harm.
type answer struct {
	status int
	body   *exact.Node // nil if it cannot be read
}

// parseBody reads JSON or, as GitHub may send, a form. It goes by the text, since issuers mislabel both.
func parseBody(text []byte) *exact.Node {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	if bytes.HasPrefix(text, []byte("{")) {
		return exact.Shallow(text)
	}
	form, err := url.ParseQuery(string(text))
	if err != nil {
		return nil
	}
	return fromForm(form)
}

func fromForm(form url.Values) *exact.Node {
	var members []*exact.Node
	for name := range form {
		members = append(members, exact.String(form.Get(name)).Named(name))
	}
	return exact.Object(members...)
}

func (a answer) succeeded() bool { return a.status/100 == 2 }

// passing reports whether asking again later may give another answer.
func (a answer) passing() bool {
	code := a.text("error")
	return a.status >= http.StatusInternalServerError ||
		a.status == http.StatusTooManyRequests || a.status == http.StatusRequestTimeout ||
		code == "temporarily_unavailable" || code == "server_error"
}

func (a answer) text(name string) string { return a.body.Get(name).Text() }

// list returns a member that is an array of strings or, as for scope, words with spaces between.
func (a answer) list(name string) []string {
	texts := strings.Fields(a.text(name))
	array, _ := exact.Parse(a.body.Get(name).JSON(), exact.Lenient) // nil if it is absent
	for _, element := range array.Elements() {
		texts = append(texts, strings.Fields(element.Text())...)
	}
	return texts
}

func (a answer) isTrue(name string) bool { return string(a.body.Get(name).JSON()) == "true" }

// reason returns what a refusal says of itself. The rest of a body may hold secrets that are not yet known as such.
func (a answer) reason() string {
	description := cmp.Or(a.text("error_description"), a.text("errorSummary"), a.text("message"), a.text("detail"))
	return strings.TrimSpace(a.text("error") + " " + description)
}

func (a answer) is(codes ...string) bool { return slices.Contains(codes, a.text("error")) }

func (a answer) mentions(word string) bool {
	return strings.Contains(strings.ToLower(a.reason()), strings.ToLower(word))
}

// isAboutClient reports whether a refusal is of the client's proof, which issuers say in many ways.
func (a answer) isAboutClient() bool {
	return a.status == http.StatusUnauthorized ||
		a.is("invalid_client", "unauthorized_client", "incorrect_client_credentials") ||
		a.is("invalid_request") && a.mentions("client")
}
