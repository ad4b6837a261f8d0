package launch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/model/mask"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
)

// checkCredentials names no environment variable in its error: people paste the secret itself there.
func (s *Server) checkCredentials() error {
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
	if stdio := s.Launch.Stdio; stdio != nil {
		for _, name := range Inherited(stdio) {
			addInherited(secrets, name, s.Env.Get(name))
		}
	}
	for _, literal := range mask.Literals(*s.Launch) {
		secrets.Suspect(literal.Text)
	}
	return secrets
}

// addInherited takes a whole value for a secret by its name, and a part of one by its shape.
// Of the standard names, only a proxy's URL can hold one.
func addInherited(secrets *secret.Redactor, name, value string) {
	if secret.LooksNamed(name) {
		secrets.Add(value, template.Reference(name))
	} else if strings.Contains(value, "@") || !slices.Contains(environ.Standard(), name) {
		for _, span := range secret.Find(name, value) {
			secrets.Add(value[span.Start:span.End], template.Reference(name))
		}
	}
}

// trimmed returns a credential for a header or a URL.
// One that was read from a file often ends in a newline, which neither can hold.
func (s *Server) trimmed(env string) string { return strings.TrimSpace(s.Env.Get(env)) }
