package confinement_test

import (
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/model/confinement"
	"github.com/mcpctl/mcpctl/state"
)

type (
	box   = state.Sandbox
	paths = []state.Template
)

// child returns a launch with one credential, which is bound if there are hosts.
func child(sandbox *box, hosts ...string) state.Launch {
	launch := state.Launch{Stdio: &state.Stdio{
		Command: "server", Env: map[string]state.Template{"KEY": "${env:TOKEN}"}, Sandbox: sandbox,
	}}
	if hosts != nil {
		launch.CredentialHosts = map[string][]string{"TOKEN": hosts}
	}
	return launch
}

func TestContains(t *testing.T) {
	for _, test := range []struct {
		outer, inner string
		want         bool
	}{
		{"docs", "docs", true}, {"docs", "docs/a", true}, {"docs/", "./docs/a", true},
		{"docs", "docs2", false}, {"docs/a", "docs", false}, {"docs", "docs/../src", false},
		{".", "docs", true}, {".", ".", true}, {".", "..", false}, {".", "/etc", false},
		{".", "~", false}, {".", "~/a", false}, {".", "${path:cwd}", false},
		{"..", "../a", true}, {"..", "../..", false}, {"..", "../../a", false},
		{"~", "~/a", true}, {"~/a", "~", false}, {"${path:cwd}", "${path:cwd}/a", true},
		{"/", "~", true}, {"/", "docs", true}, {"/srv", "/srv/a", true}, {"/srv", "srv/a", false},
	} {
		if got := confinement.Contains(test.outer, test.inner); got != test.want {
			t.Errorf("Contains(%q, %q) = %t", test.outer, test.inner, got)
		}
	}
}

func TestCoversHost(t *testing.T) {
	for _, test := range []struct {
		entry, host string
		want        bool
	}{
		{"a.example", "a.example:443", true},
		{"a.example", "a.example:8443", false},
		{"a.example", "b.a.example", false},
		{"*.a.example", "*.b.a.example", true},
		{"*.b.a.example", "*.a.example", false},
		{"*.a.example", "b.a.example", false}, // written exactly, it may lead to a private address
		{"a.example", "*.a.example", false},
		{"*", "*", false},
	} {
		if got := confinement.CoversHost([]string{test.entry}, test.host); got != test.want {
			t.Errorf("CoversHost(%q, %q) = %t", test.entry, test.host, got)
		}
	}
}

func TestSandboxGains(t *testing.T) {
	for _, test := range []struct {
		before, after *box
		want          string
	}{
		{nil, nil, ""},
		{nil, &box{Write: paths{"/"}}, ""},
		{&box{}, nil, "read, write and reach all that its user can"},
		{&box{Write: paths{"a"}}, &box{Read: paths{"a"}, Write: paths{"a/b"}}, ""},
		{&box{Read: paths{"a"}}, &box{Write: paths{"a"}}, `write "a"`},
		{&box{}, &box{Read: paths{"a"}, Hosts: []string{"a.example"}}, `read "a"; reach "a.example"`},
		{&box{}, &box{Read: paths{"${path:cwd}/a"}}, `read "a" in the folder where mcpctl runs`},
		{&box{}, &box{Optional: true}, "run unconfined on a system other than Linux"},
		{&box{Optional: true}, &box{}, ""},
	} {
		if got := strings.Join(confinement.SandboxGains(test.before, test.after), "; "); got != test.want {
			t.Errorf("from %+v to %+v: got %q, want %q", test.before, test.after, got, test.want)
		}
	}
}

func TestCredentialGains(t *testing.T) {
	bound := child(&box{}, "a.example", "b.example")
	for _, test := range []struct {
		before, after state.Launch
		want          string
	}{
		{child(nil), bound, ""},
		{bound, child(&box{}, "a.example"), ""},
		{bound, child(&box{}, "c.example"), `use TOKEN at "c.example"`},
		{bound, child(&box{}), "hold the value of TOKEN itself"},
		{bound, state.Launch{Stdio: &state.Stdio{Command: "server"}}, ""},
	} {
		if got := strings.Join(confinement.CredentialGains(test.before, test.after), "; "); got != test.want {
			t.Errorf("to %v: got %q, want %q", test.after.CredentialHosts, got, test.want)
		}
	}
}

func TestWithin(t *testing.T) {
	trusted := child(&box{Read: paths{"docs", "~/notes"}, Write: paths{"/srv"}}, "a.example")
	other := child(&box{}, "a.example")
	other.Stdio.Command = "other"
	for name, test := range map[string]struct {
		launch state.Launch
		want   bool
	}{
		"the same":                  {trusted, true},
		"nothing granted":           {child(&box{}, "a.example"), true},
		"a part of the project":     {child(&box{Read: paths{"docs/a"}}, "a.example"), true},
		"only reading":              {child(&box{Read: paths{"/srv"}}, "a.example"), true},
		"what may be a link":        {child(&box{Read: paths{"~/notes/a"}}, "a.example"), false},
		"writing through a link":    {child(&box{Write: paths{"/srv/a"}}, "a.example"), false},
		"writing what was read":     {child(&box{Write: paths{"docs"}}, "a.example"), false},
		"no sandbox":                {child(nil, "a.example"), false},
		"another credential's host": {child(&box{}, "b.example"), false},
		"the credential's value":    {child(&box{}), false},
		"another command":           {other, false},
	} {
		if got := confinement.Within(test.launch, trusted); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
	if !confinement.Within(trusted, child(nil)) {
		t.Error("a sandbox is not within a launch that has none")
	}
}

func TestCheck(t *testing.T) {
	with := func(launch state.Launch, change func(*state.Stdio)) state.Launch {
		change(launch.Stdio)
		return launch
	}
	remote := func(e state.Endpoint) state.Launch {
		return state.Launch{HTTP: &e, CredentialHosts: map[string][]string{"TOKEN": {"*.a.example"}}}
	}
	const token = "${env:TOKEN}"
	for i, test := range []struct {
		launch state.Launch
		want   string
	}{
		{child(nil), ""},
		{child(&box{Read: paths{".", "../a", "~", "${path:cwd}/a"}}, "a.example"), ""},
		{child(nil, "a.example"), "without a sandbox"},
		{child(&box{Read: paths{""}}), "must not be empty"},
		{child(&box{Read: paths{token}}), "cannot hold a credential"},
		{child(&box{Read: paths{"a/${path:cwd}"}}), "only at its start"},
		{child(&box{Read: paths{"*.md"}}), "is no pattern"},
		{child(&box{Write: paths{"$HOME/a"}}), "names the home folder"},
		{child(&box{Write: paths{"~/a/../../b"}}), "must not go back up"},
		{child(&box{Hosts: []string{"*"}}), `"*"`},
		{with(child(&box{}, "a.example"), func(s *state.Stdio) { s.InheritEnv = []string{"TOKEN"} }), "inherit_env"},
		{with(child(&box{}), func(s *state.Stdio) { s.Command, s.Args = "docker", paths{"run", "a"} }), "docker"},

		{remote(state.Endpoint{URL: "https://b.a.example", BearerToken: token}), ""},
		{remote(state.Endpoint{URL: "https://b.example"}), ""},
		{remote(state.Endpoint{URL: "https://b.example", BearerToken: token}), "sent to b.example"},
		{remote(state.Endpoint{URL: "https://b.a.example:8443/" + token}), "sent to b.a.example:8443"},
		{remote(state.Endpoint{URL: "https://b.example", Headers: map[string]state.Template{"K": token}}), "sent to"},
		{remote(state.Endpoint{
			URL: "https://b.a.example", OAuth: &state.OAuth{Issuer: "https://c.example", ClientSecret: token},
		}), "sent to c.example"},
		{remote(state.Endpoint{URL: "https://b.a.example", OAuth: &state.OAuth{
			Issuer: "https://c.a.example", ClientSecret: token,
			IssuerOverrides: state.IssuerOverrides{TokenEndpoint: "https://d.example/token"},
		}}), "sent to d.example"},
	} {
		err := confinement.Check(&test.launch)
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("row %d: got %v, want %q", i, err, test.want)
		}
	}
}
