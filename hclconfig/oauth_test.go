package hclconfig_test

import (
	"strings"
	"testing"

	"github.com/mcpctl/mcpctl/internal/model/mask"
)

func TestOAuthBlock(t *testing.T) {
	const (
		issuer  = "issuer = \"https://i\"\n"
		machine = issuer + "client_id = \"a\"\nclient_secret = credential.c\n"
	)
	for body, want := range map[string]string{
		`redirect_uri = "http://[::1]:8400/"`:                              "",
		`offline_access = false`:                                           "",
		"assume_pkce = null\nkey_id = null":                                "",
		machine + `token_endpoint = "https://i/t"`:                         "",
		machine + "grant = \"authorization_code\"\nassume_pkce = true":     "",
		"issuer = null\nclient_id = \"a\"\nclient_secret = credential.c":   "Missing issuer",
		"issuer = null\nassume_pkce = true":                                "assume_pkce needs issuer",
		`issuer_aliases = ["https://a"]`:                                   "issuer_aliases needs issuer",
		`send_resource = false`:                                            "send_resource needs issuer",
		`resource = "api://a"`:                                             "resource needs issuer",
		`parameters = { audience = "a" }`:                                  "parameters needs issuer",
		issuer + "resource = \"a\"\nsend_resource = false":                 "Keep one",
		issuer + `token_endpoint = "https://i/t"`:                          "needs authorization_endpoint",
		issuer + `authorization_endpoint = "https://i/a"`:                  "needs token_endpoint",
		machine + `token_endpoint = "http://i/t"`:                          "must use https",
		machine + `token_endpoint = "https://i/${credential.c}"`:           "Credential not allowed",
		machine + `key_id = "k"`:                                           "needs private_key",
		machine + `redirect_uri = "http://localhost/"`:                     "needs grant",
		`redirect_uri = "https://example.com/callback"`:                    "Invalid redirect_uri",
		`redirect_uri = "http://0.0.0.0:8400/"`:                            "Invalid redirect_uri",
		`redirect_uri = "http://localhost:99999/"`:                         "Invalid redirect_uri",
		issuer + `parameters = { Code_Challenge_Method = "plain" }`:        "Reserved parameter",
		issuer + `parameters = { client_secret = "hunter" }`:               "Reserved parameter",
		issuer + `parameters = { key = credential.c }`:                     "Credential not allowed",
		issuer + "client_id = \"a\"\nprivate_key = hunter\nkey_id = \"k\"": "Text goes in quotes",
	} {
		_, err := load(t, http("oauth {\n"+body+"\n}"), nil)
		var got string
		if err != nil {
			got = err.Error()
		}
		if (err == nil) != (want == "") || strings.Contains(got, "hunter") || !strings.Contains(got, want) {
			t.Errorf("%s: got %v, want %q", body, err, want)
		}
	}
}

func TestASecretAmongOAuthParametersIsFound(t *testing.T) {
	config, err := load(t, http(`oauth {
		issuer     = "https://i"
		parameters = { api_key = "k8Zq3Lm0Xv7Tb2Nw9Rc4", audience = "api://2f6d0c1e-7b7a-4a53-9d0e-51c1f0a7d3b8", access_type = "offline" }
	}`), nil)
	if err != nil {
		t.Fatal(err)
	}
	if found := mask.Literals(config.Servers["s"].Launch); len(found) != 1 || found[0].Place != "oauth.parameters.api_key" {
		t.Errorf("found %v", found)
	}
}
