package launch

import (
	"fmt"
	"slices"
	"strings"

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

// redactor knows the server's credentials, and the literals of its launch that look like secrets.
func (s *Server) redactor() *secret.Redactor {
	secrets := new(secret.Redactor)
	for _, env := range s.Launch.Credentials() {
		if !slices.Contains(s.Launch.NotSensitive, env) {
			secrets.Add(s.Env.Get(env), template.Reference(env))
		}
	}
	for _, literal := range mask.Literals(*s.Launch) {
		secrets.Suspect(literal.Text)
	}
	return secrets
}

// trimmed returns a credential for a header or a URL.
// One that was read from a file often ends in a newline, which neither can hold.
func (s *Server) trimmed(env string) string { return strings.TrimSpace(s.Env.Get(env)) }
