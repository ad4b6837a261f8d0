package hclconfig

import (
	"bytes"
	"crypto/x509"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"

	"github.com/mcpctl/mcpctl/internal/launch/pins"
	"github.com/mcpctl/mcpctl/internal/model/template"
	"github.com/mcpctl/mcpctl/internal/wire"
	"github.com/mcpctl/mcpctl/state"
)

func (b *body) stdio(block *hcl.Block) *state.Stdio {
	b = b.open(block, b.scope, []string{"command!", "args", "env", "inherit_env", "dir", "pin_files", "pin_package"},
		hcl.BlockHeaderSchema{Type: "sandbox"})
	s := &state.Stdio{Command: b.nonEmpty("command"), Args: b.templates("args"), Env: b.templateMap("env")}
	if dir, _ := b.text("dir"); path.Clean(dir) != "." {
		s.Dir = path.Clean(dir)
	}
	invalidName := func(name string) bool { return name == "" || strings.ContainsAny(name, "=\x00") }
	if slices.ContainsFunc(slices.Collect(maps.Keys(s.Env)), invalidName) {
		b.secretError(b.rangeOf("env"), "Invalid environment variable",
			"A key of env must not be empty, or hold = or a credential.")
	}
	s.InheritEnv, _ = b.set("inherit_env")
	for _, name := range s.InheritEnv {
		if invalidName(name) || strings.ContainsAny(name, "@*") && name != state.StandardEnv {
			b.secretError(b.rangeOf("inherit_env"), "Invalid environment variable",
				`inherit_env lists the exact names of variables, or "@standard". Values go in env.`)
		}
	}
	s.PinFiles, _ = b.set("pin_files")
	for _, pattern := range s.PinFiles {
		if !doublestar.ValidatePattern(pattern) {
			b.errorf("pin_files", "Invalid pattern",
				"%q is not a pattern of files, such as dist/** or bin/*.js.", pattern)
		}
	}
	if pin, set := b.boolean("pin_package"); set && !pin {
		s.PinPackage = &pin
	}
	if sandbox := b.child("sandbox"); sandbox != nil {
		s.Sandbox = b.sandbox(sandbox)
	}
	return s
}

func (b *body) endpoint(block *hcl.Block) *state.Endpoint {
	b = b.open(block, b.scope, []string{"url!", "bearer_token", "headers", "ca_file"},
		hcl.BlockHeaderSchema{Type: "oauth"})
	e := &state.Endpoint{
		BearerToken: b.secret("bearer_token"),
		Headers:     b.templateMap("headers"),
		CAFile:      b.nonEmpty("ca_file"),
		URL:         b.url("url"),
	}
	b.checkHeaders(e.Headers)

	authorizations := 0
	for name := range e.Headers {
		if strings.EqualFold(name, "authorization") {
			authorizations++
		}
	}
	if e.BearerToken != "" {
		authorizations++
	}
	if oauth := b.child("oauth"); oauth != nil && block.Type == "sse" {
		b.errorAt(oauth.DefRange, "OAuth needs an http block", "Over sse, use bearer_token.")
	} else if oauth != nil {
		e.OAuth = b.oauth(oauth)
		authorizations++
	}
	if authorizations > 1 {
		b.blockError("More than one authorization", "Keep one of bearer_token, an Authorization header and oauth.")
	}

	if e.CAFile != "" {
		e.CADigest = b.caDigest(pins.Path(b.dir, e.CAFile))
	}
	return e
}

func (b *body) checkHeaders(headers map[string]state.Template) {
	seen := make(map[string]bool)
	for name, value := range headers {
		lower := strings.ToLower(name)
		problem := func(summary, detail string) { b.secretError(b.rangeOf("headers"), summary, detail) }
		switch _, literal := template.Literal(value); {
		case !wire.IsHeaderName(name) || strings.ContainsAny(string(value), "\r\n"):
			problem("Invalid header", "A header's name has no spaces or separators, and its value no line break.")
		case seen[lower]:
			problem("Duplicate header", "Header names ignore case, and "+lower+" is there twice.")
		case wire.IsReservedHeader(name):
			problem("Reserved header", "The protocol sets "+lower+". Remove it.")
		case literal && (lower == "authorization" || lower == "proxy-authorization"):
			problem("Secret in the configuration",
				"An Authorization header must take its secret from a credential. "+declareCredential)
		}
		seen[lower] = true
	}
}

// caDigest returns the digest of a file of certificates. It reads one once, however many servers name it.
func (b *body) caDigest(file string) string {
	if digest, known := b.caDigests[file]; known {
		return digest
	}
	pem, err := readFile(file)
	if err != nil {
		b.spend(textSteps(maxFileSize) / pairsPerStep) // it may have been read to the limit
		b.errorf("ca_file", "Cannot read ca_file", "%v. A relative path starts in the configuration's folder.", err)
		return ""
	}
	b.spend(textSteps(len(pem)))
	if ok := x509.NewCertPool().AppendCertsFromPEM(pem); !ok {
		b.errorf("ca_file", "Invalid ca_file", "It holds no certificate in PEM form.")
		return ""
	}
	digest, _ := pins.DigestOf(bytes.NewReader(pem)) // reading memory cannot fail
	b.caDigests[file] = digest
	return digest
}

func (b *body) url(name string) state.Template {
	url, set := b.template(name)
	if err := wire.CheckURL(url); set && err != nil {
		b.secretError(b.rangeOf(name), "Invalid "+name, sentence(err)+".")
	}
	return url
}

const declareCredential = `Declare credential "NAME" { env = "VARIABLE" } and write credential.NAME here.`

// secret reads an attribute that must come from a credential. Its line is never shown.
func (b *body) secret(name string) state.Template {
	start := len(b.diags)
	t, set := b.template(name)
	for _, d := range b.diags[start:] {
		if _, isMisspelt := d.Extra.(undeclared); !isMisspelt {
			d.Extra = withheld{}
		}
	}
	if _, literal := template.Literal(t); set && literal {
		b.secretError(b.rangeOf(name), "Secret in the configuration",
			name+" must come from a credential. "+declareCredential)
	}
	return t
}
