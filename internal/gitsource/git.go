package gitsource

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/secret"
	"github.com/mcpctl/mcpctl/internal/text/prose"
)

// protocols are those that git may use, also after a redirect or an insteadOf. The others run commands.
const protocols = "https:ssh:file:http:git"

const mostOutput = 16 << 20

var errTooMuchOutput = errors.New("git prints too much")

func (s *Source) git(ctx context.Context, args ...string) (string, error) {
	return s.run(ctx, nil, mostOutput, args)
}

// run runs git on the source's repository. If git fails without a word, the error is an [*exec.ExitError].
func (s *Source) run(ctx context.Context, env []string, room int, args []string) (string, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stdout := &boundedBuffer{room: room, full: cancel}
	stderr := &boundedBuffer{room: mostOutput, full: cancel}

	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = s.home
	cmd.Env = append(s.gitEnv(), env...)
	cmd.Stdout, cmd.Stderr = stdout, stderr
	cmd.WaitDelay = time.Second
	isolate(cmd)
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err == nil || errors.Is(err, exec.ErrWaitDelay): // a shared SSH connection keeps the pipes open
		return strings.TrimSpace(stdout.text.String()), nil
	case stderr.text.Len() > 0:
		return "", fmt.Errorf("git: %s", s.complaint(stderr.text.String()))
	}
	return "", err
}

// complaint returns git's own words for a failure. What the remote says is left out: it could repeat the login.
func (s *Source) complaint(stderr string) string {
	const longest = 300
	for line := range strings.Lines(stderr) {
		line = strings.TrimSpace(line)
		isRemark := strings.HasPrefix(strings.ToLower(line), "warning:") || strings.HasPrefix(line, "hint:")
		if line == "" || isRemark || strings.HasPrefix(line, "remote:") {
			continue
		}
		if s.login != "" && (strings.Contains(line, "remote error") || strings.Contains(line, "protocol")) {
			break
		}
		if strings.Contains(line, "terminal prompts disabled") {
			return "the repository refuses access; give git a credential helper, or put a valid token in the URL"
		}
		return secret.Mask("", prose.Clip(strings.TrimPrefix(line, "fatal: "), longest))
	}
	return "the remote reports an error"
}

// gitEnv has what git needs to log in as the user, and no other secret, since a running server could read it.
func (s *Source) gitEnv() environ.Env {
	env := s.env.Filter(func(name string) bool {
		isName := func(other string) bool { return strings.EqualFold(name, other) }
		isPrefix := func(start string) bool { return strings.HasPrefix(name, start) }
		return slices.ContainsFunc(environ.Standard(), isName) || slices.ContainsFunc([]string{
			"GIT_CONFIG_", "GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_EXEC_PATH", "GIT_PROXY_",
			"SSH_", "GCM_", "KRB5", "DBUS_SESSION_BUS_ADDRESS", "GNUPGHOME",
		}, isPrefix)
	})
	settings := [][2]string{
		{"core.hooksPath", s.file("no-hooks")}, {"core.fsmonitor", "false"},
		{"fetch.unpackLimit", "1"}, // all arrives as one file, whose growth can be watched
		{"gc.autoDetach", "false"}, {"maintenance.autoDetach", "false"},
	}
	if s.login != "" {
		// In a header it is in no process's arguments, and no helper stores it. git would send it on after a redirect.
		settings = append(settings, [][2]string{
			{"http." + s.url + ".extraHeader", "Authorization: Basic " + s.login},
			{"http.followRedirects", "false"}, {"credential.helper", ""},
		}...)
	}
	count, _ := strconv.Atoi(env.Get("GIT_CONFIG_COUNT")) // the user's own settings stay
	for _, setting := range settings {
		env = append(env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, setting[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, setting[1]))
		count++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(count), "GIT_DIR="+s.file("repo"),
		"GIT_ALLOW_PROTOCOL="+protocols, "GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "LC_ALL=C")
}

// A boundedBuffer ends the command that writes too much.
type boundedBuffer struct {
	text bytes.Buffer
	room int
	full context.CancelCauseFunc
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > b.room {
		b.full(errTooMuchOutput)
		return 0, errTooMuchOutput
	}
	return b.text.Write(p)
}
