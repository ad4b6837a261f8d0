package machine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/state"
)

// Tool finds a program that goes with a launcher. A launch that names one installation gets the tool of that one.
func Tool(launcher, name string) (string, error) {
	if filepath.IsAbs(launcher) {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(launcher), name)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fmt.Errorf("%s is not on PATH, and this launch needs it\nInstall it", name)
	}
	return path, nil
}

// Settings returns the variables of a launch that isSetting accepts, and that hold no credential.
func Settings(stdio *state.Stdio, isSetting func(name string) bool) (env environ.Env) {
	for _, name := range slices.Sorted(maps.Keys(stdio.Env)) {
		if value, literal := template.Literal(stdio.Env[name]); literal && isSetting(name) {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// Bounded limits one step of a lookup or an install.
func Bounded(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, 10*time.Minute, errors.New("it took more than 10 minutes"))
}

// Run runs a package manager, and returns its output. what names the step in an error, which repeats
// none of secrets, nothing of the command's environment that looks like one, and no address.
func Run(ctx context.Context, what string, cmd proc.Command, secrets ...string) ([]byte, error) {
	ctx, cancel := Bounded(ctx)
	defer cancel()
	stdout, stderr, err := proc.Output(ctx, cmd)
	if err == nil {
		return stdout, nil
	}
	known := new(secret.Redactor)
	for _, value := range secrets {
		known.Add(value, secret.Masked)
	}
	for _, variable := range cmd.Env {
		name, value, _ := strings.Cut(variable, "=")
		if secret.LooksNamed(name) || strings.Contains(value, "@") {
			known.Add(value, secret.Masked)
		}
	}
	const mostLines = 12
	lines := strings.Split(strings.TrimSpace(secret.Mask("", Anonymous(known.Text(stderr)))), "\n")
	start := strings.Join(lines[:min(len(lines), mostLines)], "\n")
	return nil, fmt.Errorf("%s failed (%w):\n%s", what, err, hidden.Lines("  | ", start))
}

var addresses = lazy.Regexp("(?i)https?://(?:[^\\s/]*@)?(\\[[0-9a-f:]+\\]|[\\w.-]+)(:\\d+)?[^\\s`'\")]*" +
	`|\b\d{1,3}(?:\.\d{1,3}){3}:\d+`)

// Anonymous takes addresses out of a text, and their hosts and those given wherever else they stand.
// Plans are posted in public, and the address of a private registry may itself hold a token.
func Anonymous(text string, hosts ...string) string {
	const standIn = "[address]"
	for _, match := range addresses().FindAllStringSubmatch(text, -1) {
		hosts = append(hosts, match[1]+match[2], strings.Trim(match[1], "[]"))
	}
	text = addresses().ReplaceAllString(text, standIn)
	for _, host := range hosts {
		switch {
		case strings.Count(host, ":") > 1: // an IPv6 address need not start or end as a word does
			text = strings.ReplaceAll(text, host, standIn)
		case host != "":
			word := regexp.MustCompile(`\b` + regexp.QuoteMeta(strings.ToValidUTF8(host, "")) + `\b`)
			text = word.ReplaceAllLiteralString(text, standIn)
		}
	}
	return text
}
