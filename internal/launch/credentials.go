package launch

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/state"
)

// CheckCredentials reports those that are not set.
// It names no environment variable in its error: people paste the secret itself there.
func (s *Server) CheckCredentials() error {
	var missing []string
	for _, env := range s.Launch.Credentials() {
		if s.trimmed(env) != "" {
			continue
		}
		if label, known := s.Labels[env]; known {
			missing = append(missing, fmt.Sprintf("credential %q (%s)", label.Name, label.Position))
		} else {
			missing = []string{"a credential"}
		}
	}
	if missing == nil {
		return nil
	}
	return &Error{
		Kind: Setup,
		Reason: fmt.Sprintf("%s needs %s, whose environment variable is not set or is empty",
			s.Address, strings.Join(missing, " and ")),
		Advice: "The server was not started. Set the environment variable that the credential block names.",
	}
}

// redactor knows the server's credentials, and what else of its launch and its environment looks like a secret.
func (s *Server) redactor() *secret.Redactor {
	secrets := new(secret.Redactor)
	for _, env := range s.Launch.Credentials() {
		if !slices.Contains(s.Launch.NotSensitive, env) {
			secrets.Add(s.Env.Get(env), template.Reference(env))
		}
	}
	for name, value := range InheritedSecrets(s.Launch.Stdio, s.Env) {
		secrets.Add(value, template.Reference(name))
	}
	for _, literal := range mask.Literals(*s.Launch) {
		secrets.Suspect(literal.Text)
	}
	return secrets
}

// InheritedSecrets yields, by name, what looks like a secret in the values that a child inherits from env:
// a whole value by its name, and a part of one by its shape. stdio may be nil.
func InheritedSecrets(stdio *state.Stdio, env environ.Env) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		for _, name := range Inherited(cmp.Or(stdio, new(state.Stdio))) {
			for _, value := range secretsIn(name, env.Get(name)) {
				if !yield(name, value) {
					return
				}
			}
		}
	}
}

func secretsIn(name, value string) (found []string) {
	switch {
	case secret.LooksNamed(name):
		return []string{value}
	case slices.Contains(environ.Standard(), name) && !strings.Contains(value, "@"):
		return nil // of these, only a proxy's URL can hold one
	}
	for _, span := range secret.Find(name, value) {
		found = append(found, value[span.Start:span.End])
	}
	return found
}

// trimmed returns a credential for a header or a URL.
// One that was read from a file often ends in a newline, which neither can hold.
func (s *Server) trimmed(env string) string { return strings.TrimSpace(s.Env.Get(env)) }
