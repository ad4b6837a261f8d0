package secret_test

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/secret"
)

// Made-up keys, one of each alphabet.
const (
	lowerKey = "made1up2made3up4made5up6made7up8"
	mixedKey = "mAdE1uP2mAdE3uP4mAdE5uP6mAdE7uP8"
	hexKey   = "0123456789abcdef0123456789abcdef"
	someUUID = "a1234567-89ab-cdef-0123-456789abcdef"
)

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// resultOf returns what is left of a result that is one string.
func resultOf(r *secret.Redactor, text string) string {
	result, _ := r.JSON(exact.AppendQuote(nil, text))
	return exact.Text(result)
}

func TestRedactorKnowsTheSecretsInACredential(t *testing.T) {
	for _, test := range []struct{ credential, echo string }{
		{"postgres://u:made%40up-1@db", "made@up-1"},
		{"postgres://u:made%40up-1@db", "made%40up-1"},
		{"postgres://u:made%40up-1@db", encode("u:made@up-1")},
		{"postgres://u:m%40%40up@db", "m@@up"},
		{"postgres://u:made-up-1@db/x?owner=a@b", "made-up-1"},
		{"mongodb://u@corp:made+up%2F1@a:1,b:2/x", "made+up/1"},
		{"u:made@up/1@tcp(db:3306)/x", "made@up/1"},
		{"u:made-up-1@account/db", "made-up-1"},
		{"u/made-up-1@db:1521/x", "made-up-1"},
		{"me@example.com:made-up-1", "made-up-1"},
		{`host=db password='made \'up 1' user=u`, "made 'up 1"},
		{"host=db password = made/up1 user=u", "made/up1"},
		{"Server=db;Password=made up&1;User Id=u", "made up&1"},
		{`Server=db;Password="made;""up1"`, `made;"up1`},
		{"Driver={x};PWD={made;}}up1}", "made;}up1"},
		{"cache:6379,password=made-up-1,ssl=true", "made-up-1"},
		{"jdbc:postgresql://db/x?user=u&password=made+up%261&ssl=true", "made up&1"},
		{"https://example.com/v3/" + hexKey, hexKey},
		{"fedcba9876543210fedcba9876543210," + hexKey, hexKey},
		{`{"user": "u", "password": "made \"up\u00e4"}`, `made "upä`},
		{`{"db": {"url": "db:\/\/u:made%40up-1@db"}, "mail": "a@b"}`, "made@up-1"},
		{`{"auths": {"example.com": {"auth": "` + encode("u:made-up-1") + `"}}}`, "made-up-1"},
		{"Basic " + encode("u:made-up-1"), "made-up-1"},
		{encode("u:made-up-1"), "made-up-1"},
		{encode(hexKey + ":X"), hexKey},
		{encode(`{"client_secret": "made-up-1"}`), "made-up-1"},
	} {
		var r secret.Redactor
		r.Add(test.credential, "$")
		if inError, inResult := r.Text(test.echo), resultOf(&r, test.echo); inError != "$" || inResult != "$" {
			t.Errorf("with %s, %s became %s in an error and %s in a result", test.credential, test.echo, inError, inResult)
		}
	}
}

func TestRedactorLeavesTheRestOfACredential(t *testing.T) {
	const catalog = "Reads orders_2024 as report_user on db.example.com:5432, in " + someUUID + ", by postgres."
	for _, credential := range []string{
		"postgres://report_user:made-up-1@db.example.com:5432/orders_2024",
		"report_user:postgres@tcp(db.example.com:5432)/orders_2024",
		"report_user:orders_2024@tcp(db)/orders_2024",
		"Server=db.example.com;User Id=report_user;Password=made-up-1;Database=orders_2024",
		`{"project_id": "orders_2024", "private_key_id": "` + someUUID + `", "table": "x:orders_2024"}`,
		"https://example.com/mcp/" + someUUID + "?token=made-up-1",
		"Basic " + encode("report_user:made-up-1"),
		"project:report_user",
		"git@example.com:orders_2024",
	} {
		var r secret.Redactor
		r.Add(credential, "$")
		if got := resultOf(&r, catalog); got != catalog {
			t.Errorf("with %s, got %s", credential, got)
		}
	}
}

func TestManyPartsDoNotCrowdEachOtherOut(t *testing.T) {
	var credential strings.Builder
	for i := range 100 {
		fmt.Fprintf(&credential, "token=made-up-%03d ", i)
	}
	var r secret.Redactor
	r.Add(credential.String(), "$")
	if got := r.Text("made-up-000 made-up-099"); got != "$ $" {
		t.Errorf("got %s", got)
	}
}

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

// Strings too short for a secret are passed over, so each form is tried with nothing around it.
func TestASecretIsFoundInAStringOfItsOwn(t *testing.T) {
	testdraw.Check(t, 300, func(t *rapid.T) {
		value := rapid.StringMatching(`[a-z]1[a-zé0-9+]{6,30}`).Draw(t, "value")
		r := new(secret.Redactor)
		r.Add(value, "$X")
		forms := []string{value, url.QueryEscape(value), hex.EncodeToString([]byte(value))}
		for offset := range 3 {
			aligned := value[offset:]
			forms = append(forms, base64.StdEncoding.EncodeToString([]byte(aligned[:len(aligned)/3*3])))
		}
		for _, form := range forms {
			if got, _ := r.JSON(exact.AppendQuote(nil, form)); string(got) != `"$X"` {
				t.Fatalf("%q, a form of %q, became %s", form, value, got)
			}
		}
	})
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

		// Connection strings.
		{"", "app:<made/up@pw>@tcp(db:3306)/orders"},
		{"", "--dsn=app:<madeup>@unix(/run/db.sock)/orders"},
		{"DSN", "app:<madeup>@/orders"},
		{"", "app:<madeup>@db.example.com:5432/orders"},
		{"", "jdbc:oracle:thin:app/<madeup>@db:1521:orders"},
		{"", "postgres://app@corp:<madeup>@db/orders"},
		{"", "postgres://app:<madeup>@/orders"},
		{"", "postgres://${env:USER}:<madeup>@${env:HOST}/orders"},
		{"", "host=db password='<made up>' user=app"},
		{"", "Server=db;Password=<made up&more>;Encrypt=true"},
		{"", "Driver={x};Pwd={<made;up>};"},
		{"", "cache:6379,password=<madeup>,ssl=true"},
		{"", `{"password": "<made \"up>", "user": "app"}`},
		{"", `{"private_key": "<-----BEGIN PRIVATE KEY-----\nmadeup\n-----END PRIVATE KEY----->", "a": 1}`},

		// A key is taken whole, with its prefix.
		{"", "<napi_" + lowerKey + ">"},
		{"-y", "<" + lowerKey + ">"},
		{"", "<tvly-dev-" + mixedKey + ">"},
		{"", "<acme_" + mixedKey + "-x_Y>"},
		{"", "<sbp_" + hexKey + ">"},
		{"", "<ctx7sk-" + someUUID + ">"},
		{"", "<SG.mAdE1uP2mAdE3uP4." + mixedKey + ">"},
		{"", "<mAdE1uP2/mAdE3uP4+mAdE5uP6/mAdE7uP8mAd==>"},
		{"", "<my-ghp_" + strings.Repeat("a", 30) + ">"},
		{"", "serve <acme_" + mixedKey + "> --stdio"},
		{"", "name:<acme_" + mixedKey + ">"},

		// Keys in a path.
		{"", "https://example.com/<fc-" + hexKey + ">/sse"},
		{"", "https://example.com/v3/<" + hexKey + ">"},
		{"", "https://mcp.example.com/<" + someUUID + ">/mail"},
		{"", "https://example.com/api/mcp/s/<" + mixedKey + "==>/mcp"},
		{secret.Endpoint, "https://example.com/<" + hexKey + ">"},
		{secret.Endpoint, "https://example.com/<" + lowerKey + ">/${env:TOOLS}"},

		// Digests, ids and names.
		{"", hexKey},
		{"", someUUID},
		{"", "0x" + strings.Repeat("aB3", 13) + "0"},
		{"", "asst_" + mixedKey},
		{"", "sha512-" + mixedKey + "/" + mixedKey + "=="},
		{"--spreadsheet", mixedKey},
		{"", "--folder-id=" + mixedKey},
		{"", "https://docs.example.com/spreadsheets/d/" + mixedKey + "/edit"},
		{"", "https://login.example.com/" + someUUID + "/v2.0"},
		{secret.Endpoint, "https://example.com/tenants/" + someUUID + "/mcp"},
		{"", "https://raw.githubusercontent.com/o/mcp/" + hexKey + "01234567/server.py"},
		{"", "git+ssh://git@example.com:o/r@v1"},
		{"", "example.com/app:api-" + hexKey + "01234567"},
		{"", "app:1.2@sha256:" + hexKey + hexKey},
		{"", "npm:server@1.2.3"},
		{"", "1234-" + lowerKey + ".apps.example.com"},
		{"", "https://gateway.example.com/v1/" + hexKey + "/models"},
		{"SECRET", "arn:aws:secretsmanager:eu-west-1:1:secret:prod/db-aB3dE5"},
		{"", "certs/requireExplicitPolicy7subsubsubCARE2RE4Cert.crt"},
		{"", "/nix/store/" + lowerKey + "-nodejs-22/bin/node"},
		{"", "Qwen/Qwen3-235B-A22B-Instruct-2507-FP8"},
		{"", "us.anthropic.claude-3-5-sonnet-20241022-v2:0"},
		{"", "sk-learn-server-for-notebooks"},
		{"", "postgres://${env:USER}@db/orders"},
		{"-u", "https://example.com"},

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
