//go:build linux && (amd64 || arm64)

package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/grant"
)

// extraVariable names certificates that Node trusts beside those built into it.
const extraVariable = "NODE_EXTRA_CA_CERTS"

// bundleVariables each name a file of all that some library trusts.
func bundleVariables() []string {
	return []string{
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE",
		"HTTPLIB2_CA_CERTS", "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "NIX_SSL_CERT_FILE", "DENO_CERT",
	}
}

func trustVariables() []string { return append(bundleVariables(), extraVariable, "SSL_CERT_DIR") }

// trust makes the server trust authority, mcpctl's roots, and whatever its own variables name.
// It gets copies of their certificates, in folder: to name a file there must not be a way to read it.
func (e *environment) trust(authority []byte, folder string) error {
	chosen := []string{os.Getenv("SSL_CERT_FILE")}
	for _, name := range bundleVariables() {
		chosen = append(chosen, e.get(name))
	}
	chosen = slices.Concat(chosen, filesIn(os.Getenv("SSL_CERT_DIR")), filesIn(e.get("SSL_CERT_DIR")))
	extra := append(slices.Clone(chosen), e.get(extraVariable))
	if chosen[0] == "" {
		chosen[0] = systemBundle()
	}
	e.unset(trustVariables()...)

	if err := e.offer(filepath.Join(folder, "roots.pem"), authority, chosen, bundleVariables()...); err != nil {
		return err
	}
	// Node reads all of these at every start, so the system's are added only if they were asked for.
	return e.offer(filepath.Join(folder, "extra.pem"), authority, extra, extraVariable)
}

// offer writes authority and the certificates of sources to path, and names it in the variables.
func (e *environment) offer(path string, authority []byte, sources []string, variables ...string) error {
	bundle := slices.Clone(authority)
	slices.Sort(sources)
	for _, source := range slices.Compact(sources) {
		text := grant.ReadRegular(source) // libraries too pass over a file that they cannot read
		bundle = appendCertificates(bundle, text)
	}
	if len(bundle) == 0 {
		return nil
	}
	if err := os.WriteFile(path, bundle, 0o400); err != nil {
		return fmt.Errorf("writing the server's certificates: %w", err)
	}
	e.set(path, variables...)
	return nil
}

// appendCertificates leaves out all else that a PEM file may hold, such as a key.
// It does not decode them, which for a system's bundle would slow every start.
func appendCertificates(bundle, text []byte) []byte {
	const begin, end = "-----BEGIN CERTIFICATE-----", "-----END CERTIFICATE-----"
	for {
		_, rest, found := bytes.Cut(text, []byte(begin))
		if !found {
			return bundle
		}
		body, _, _ := bytes.Cut(rest, []byte("-"))
		text = rest[len(body):]
		if bytes.HasPrefix(text, []byte(end)) {
			bundle = fmt.Appendf(bundle, "%s%s%s\n", begin, body, end)
		}
	}
}

// filesIn returns the files in a list of folders, but for the system's, which the server reads in place.
func filesIn(list string) []string {
	var files []string
	for _, folder := range filepath.SplitList(list) {
		if slices.Contains(grant.CertificateFolders(), resolved(folder)) {
			continue
		}
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			files = append(files, resolved(filepath.Join(folder, entry.Name())))
		}
	}
	return files
}

func resolved(path string) string {
	target, _ := filepath.EvalSymlinks(path)
	return target
}

// systemBundle returns the first of the files in which distributions keep their roots.
func systemBundle() string {
	for _, path := range []string{
		"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
		"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem",
	} {
		if paths.Exists(path) {
			return path
		}
	}
	return ""
}
