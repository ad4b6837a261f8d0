package secret_test

import (
	"cmp"
	"encoding/base64"
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/secret"
)

func TestRedactorKnowsEncodings(t *testing.T) {
	const value = `S3cr3t!pä/ss"w0rd&Zq9`
	var r secret.Redactor
	r.Add(value+"\n", "${env:S}")
	for name, form := range map[string]string{
		"plain":              value,
		"encodeURIComponent": `S3cr3t!p%C3%A4%2Fss%22w0rd%26Zq9`,
		"Python's quote":     `S3cr3t%21p%c3%a4/ss%22w0rd%26Zq9`,
		"encoded twice":      `S3cr3t%2521p%25C3%25A4%252Fss%2522w0rd%2526Zq9`,
		"JSON":               `S3cr3t!p\u00e4\/ss\"w0rd\u0026Zq9`,
		"JSON in JSON":       `S3cr3t!p\\u00E4/ss\\\"w0rd&Zq9`,
		"HTML":               `S3cr3t!p&#228;&#x2F;ss&quot;w0rd&amp;Zq9`,
		"base64":             base64.StdEncoding.EncodeToString([]byte(value)),
		"hex":                "5333637233742170C3A42F73732277307264265A7139",
	} {
		if got := r.Text(r.Text("<" + form + ">")); got != "<${env:S}>" {
			t.Errorf("%s: got %s", name, got)
		}
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		if got := r.Text(base64.StdEncoding.EncodeToString([]byte(user + value))); !strings.Contains(got, "${env:S}") {
			t.Errorf("in Basic authentication as %s: got %s", user, got)
		}
	}
}

func TestRedactorJSON(t *testing.T) {
	for _, test := range []struct{ value, text, want string }{
		{"postgres\n", `"a postgres database"`, `"a postgres database"`},
		{"hunter2", `"hunter2"`, `"hunter2"`},
		{"hunter22", `{"hunter22": "\u0068unter22!", "n": 1.0}`, `{"$": "$!", "n": 1.0}`},
		{"sixteenlettersxx", `"sixteenlettersxx"`, `"$"`},
		{"db://user:hunter22@host", `"bad password hunter22"`, `"bad password $"`},
		{"12345678", `[12345678, 1]`, `["$", 1]`},
	} {
		var r secret.Redactor
		r.Add(test.value, "$")
		if got, changed := r.JSON([]byte(test.text)); string(got) != test.want || changed != (test.text != test.want) {
			t.Errorf("with %q, %s became %s (changed: %v)", test.value, test.text, got, changed)
		}
	}
}

func TestOneSecretInsideAnother(t *testing.T) {
	var r secret.Redactor
	r.Add("abc-123", "A")
	r.Add("abc-123-and-more", "B")
	if got := r.Text("abc-123-and-more abc-123"); got != "B A" {
		t.Errorf("got %q", got)
	}
}

func TestMask(t *testing.T) {
	// <…> marks what must be masked.
	for _, test := range [][2]string{
		{"GITHUB_TOKEN_RO", "<made-up-1234>"},
		{"MYSQL_PWD", "<postgres>"},
		{"AWS_SECRET_ACCESS_KEY", "</Jalr+MadeUp/K7MDENG>"},
		{"X-Auth-Token-V2", "<abcdef>"},
		{"--api-key", "<abcdef>"},
		{"STRIPE_KEY", "<0123456789abcdefgh>"},
		{"TOKEN_STAGING", "<0123456789abcdefgh>"},
		{"SECRET_KEY_BASE", "<abcdef>"},
		{"X", "Bearer <abc123def>"},
		{"-u", "admin:<hunter>"},
		{"", "--token=<abc123>"},
		{"", "--env=DB_PASSWORD=<a,b>"},
		{"", "X-API-Key:<abc123>"},
		{"", "Authorization: token <abc123def>"},
		{"", `{"Authorization": "Bearer <abc123def>"}`},
		{"", "Server=x;Pwd=<hunter>;"},
		{"", "postgres://app:<pa/ss>@db/orders"},
		{"", "https://<0123456789abcdef0123>@example.com/1"},
		{"", "https://example.com/mcp?a=1&apiKey=<abc123>&b=2"},
		{"ANY", "<ghp_" + strings.Repeat("a", 30) + ">"},
		{"ANY", "<aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF>"},

		{"TOKEN", "${env:TOKEN}"},
		{"", "Bearer ${env:TOKEN}"},
		{"GOOGLE_APPLICATION_CREDENTIALS", "/Users/alice/gcp-sa"},
		{"--credentials", "config/creds"},
		{"WEBHOOK_PORT", "8080"},
		{"TOKEN_BUDGET", "8000"},
		{"AUTHORIZATION_SERVER", "id.example.com"},
		{"--token-cache", "memory"},
		{"NOTE", "Basic authentication"},
		{"SHEET_ID", "aB3dE5gH7jK9mN1pQ3sT5vW7yZ9bC1dF"},
		{"MAX_TOKEN", "100000"},
		{"MAX_TOKENS", "100000"},
		{"BYPASS_AUTH", "on"},
		{"JIRA_PROJECT_KEY", "PROJ2024"},
		{"SSH_KEY", "keys/deploy"},
		{"TOKEN_FILE", "token.bin"},
		{"GOOGLE_APPLICATION_CREDENTIALS", "./Service.json"},
		{"--no-auth", "server.js"},
		{"--sort-key", "created_at"},
		{"--token", "--verbose"},
		{"", "https://example.com:8443/users/@me"},
		{"", "image@sha256:" + strings.Repeat("0a", 32)},
		{"", "@modelcontextprotocol/server-sequential-thinking@2025.7.1"},
	} {
		value, want := strings.NewReplacer("<", "", ">", "").Replace(test[1]), test[1]
		if start, end := strings.Index(want, "<"), strings.Index(want, ">"); start >= 0 {
			want = want[:start] + secret.Masked + want[end+1:]
		}
		if got := secret.Mask(test[0], value); got != want {
			t.Errorf("Mask(%q, %q) = %q, want %q", test[0], value, got, want)
		}
	}
}

func TestMaskSource(t *testing.T) {
	for line, want := range map[string]string{
		`env = { DB_PASS = "a\"b", X = y }`:  `env = { DB_PASS = (masked), X = y }`,
		`args = ["--pass", "ab", "cd"]`:      `args = ["--pass", (masked), "cd"]`,
		`TOKEN = format("%s", credential.a)`: "",
		`inherit_env = ["A_TOKEN", "HOME"]`:  "",
		`bearer_token = credential.a`:        "",
	} {
		if got := secret.MaskSource(line); got != cmp.Or(want, line) {
			t.Errorf("%s became %s", line, got)
		}
	}
}
