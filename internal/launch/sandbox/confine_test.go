//go:build linux && (amd64 || arm64)

package sandbox

import (
	"bytes"
	"crypto/rand"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/internal/rescue"
)

func newSecret(t testing.TB) Secret {
	value := "ghp_" + rand.Text()
	return Secret{Value: value, Placeholder: Placeholder(value), Hosts: patterns(t, "example.com")}
}

func TestTheServerNeverHoldsTheValue(t *testing.T) {
	m, secret := thisMachine(t), newSecret(t)
	m.api(t, secret.Value)
	cmd := shell(`echo $$ >$HOME/pid; exec "$SELF" ` + childFlag + ` get https://example.com/`)
	cmd.Env = append(cmd.Env, "TOKEN="+secret.Placeholder, "SELF="+child().Path)
	spec := Spec{Home: t.TempDir(), Code: []string{child().Path}, Hosts: secret.Hosts, Secrets: []Secret{secret}}
	confined, _ := m.wrap(t, cmd, spec)
	if strings.Contains(fmt.Sprint(confined), secret.Value) {
		t.Error("the stage is given the value")
	}

	_, reply := start(t, confined)
	if want := "true Bearer " + secret.Placeholder; reply != want {
		t.Errorf("got %q, want %q", reply, want)
	}
	pid, err := os.ReadFile(filepath.Join(spec.Home, "pid"))
	check(t, err)
	// Its environment and arguments are in its memory too.
	found := searchMemory(t, "/proc/"+strings.TrimSpace(string(pid)), secret.Placeholder, secret.Value)
	if !found[secret.Placeholder] || found[secret.Value] {
		t.Errorf("in its memory: placeholder %v, value %v", found[secret.Placeholder], found[secret.Value])
	}
}

func searchMemory(t *testing.T, process string, texts ...string) map[string]bool {
	regions, err := os.ReadFile(process + "/maps")
	check(t, err)
	memory, err := os.Open(process + "/mem")
	check(t, err)
	defer memory.Close()
	const step, overlap = 1 << 20, 256
	found, window := make(map[string]bool), make([]byte, step+overlap)
	for line := range strings.Lines(string(regions)) {
		var from, to int64
		var rights string
		if _, err := fmt.Sscanf(line, "%x-%x %s", &from, &to, &rights); err != nil || rights[1] != 'w' {
			continue
		}
		for ; from < to; from += step {
			n, _ := memory.ReadAt(window[:min(int64(len(window)), to-from)], from)
			for _, text := range texts {
				found[text] = found[text] || bytes.Contains(window[:n], []byte(text))
			}
		}
	}
	return found
}

func TestAValueInTheCommandIsRefused(t *testing.T) {
	m, secret := thisMachine(t), newSecret(t)
	holding := []string{"TOKEN=" + secret.Value}
	secret.Value, secret.Placeholder = "Bearer "+secret.Value, "Bearer "+secret.Placeholder
	for _, cmd := range []proc.Command{{Env: holding}, {Args: holding}} {
		_, _, err := m.confine(cmd, Spec{Home: t.TempDir(), Secrets: []Secret{secret}})
		if err == nil || !strings.Contains(err.Error(), "would give") || strings.Contains(err.Error(), secret.Value) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnyProtocolReachesADeclaredHost(t *testing.T) {
	m, greeter := thisMachine(t), listen(t, "tcp", "127.0.0.1:0")
	rescue.Go(func() error {
		for {
			conn, err := greeter.Accept()
			if err != nil {
				return err
			}
			_, _ = io.WriteString(conn, "220 hello")
			conn.Close()
		}
	})
	m.upstream = internet(greeter.Addr())
	port := fmt.Sprint(":", portOf(greeter))
	for address, pattern := range map[string]string{
		"mail.example.com:25": "mail.example.com:25",
		"a.b.example.com:25":  "*.example.com:25",
		"db:5432":             "db:5432",
		"203.0.113.1:25":      "203.0.113.1:25",
		"localhost" + port:    "localhost" + port,
		"127.0.0.1" + port:    "127.0.0.1" + port,
	} {
		for _, resolver := range []string{"go", "cgo"} {
			cmd := child("dial", address)
			cmd.Env = []string{"GODEBUG=netdns=" + resolver}
			out, err := m.run(t, cmd, Spec{Hosts: patterns(t, pattern)})
			if out != "220 hello" {
				t.Errorf("%s, with the %s resolver: got %q, %v", address, resolver, out, err)
			}
		}
	}

	check(t, greeter.Close())
	_, err := m.run(t, child("dial", "localhost"+port), Spec{Hosts: patterns(t, "localhost"+port)})
	if err == nil || !strings.Contains(err.Error(), unix.ECONNREFUSED.Error()) {
		t.Errorf("a closed port: got %v", err)
	}
}

func TestABlockNamesTheHostAndPort(t *testing.T) {
	blocks := make(chan Block, 8)
	spec := Spec{Blocked: func(b Block) { blocks <- b }}
	_, err := thisMachine(t).run(t, child("dial", net.JoinHostPort("Other.example.com", "8443")), spec)
	wantStopped(t, err)
	if len(blocks) != 1 {
		t.Fatalf("got %d blocks, want one", len(blocks))
	}
	if grant, _ := (<-blocks).Grant(); grant.String() != "other.example.com:8443" {
		t.Errorf("the grant is %q", grant)
	}
}

func TestWhatTheServerStartsWith(t *testing.T) {
	m, project, home := thisMachine(t), t.TempDir(), filepath.Join(t.TempDir(), "a", "home")
	inherited, err := os.Open(writeFile(t, filepath.Join(project, "file"), "inherited\n", 0o600))
	check(t, err)
	defer inherited.Close()
	cmd := shell(`pwd; echo $HOME $KEPT ${https_proxy-none} ${XDG_CACHE_HOME-none}; cat <&3; echo x >$TMPDIR/x
		for fd in 4 5 6; do test ! -e /proc/self/fd/$fd; done
		while read name value; do case $name in CapPrm:|NoNewPrivs:) echo $value; esac; done </proc/self/status`)
	cmd.Dir, cmd.Files = project, []*os.File{inherited}
	cmd.Env = append(cmd.Env, "HOME=/", "KEPT=a=b", "https_proxy=http://proxy.test", "XDG_CACHE_HOME=/cache")
	out, err := m.run(t, cmd, Spec{Home: home})
	check(t, err)
	want := []string{project, home + " a=b none none", "inherited", "0000000000000000", "1"}
	if !slices.Equal(strings.Split(out, "\n"), want) {
		t.Errorf("got %q, want %q", out, want)
	}
	if info, err := os.Stat(home); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the home folder: %v, %v", info, err)
	}
}

func TestOrdinaryToolsSetModesAndTimes(t *testing.T) {
	out, err := thisMachine(t).run(t, shell(`cd; mkdir a; echo x >a/f; ln -s /etc/passwd a/link
		chmod 640 a/f; touch -d @1000000000 a/f; touch -h -d @5 a/link
		cp -a a b; tar cf t.tar b; rm -r b; tar xf t.tar; stat -c '%a %Y' b/f b/link`), Spec{})
	check(t, err)
	if want := "640 1000000000\n777 5"; out != want {
		t.Errorf("got %q, want %q", out, want)
	}
}

func TestTheServerGetsCertificatesButNoKeys(t *testing.T) {
	block := func(kind, text string) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: []byte(text)}))
	}
	ours, its := block("CERTIFICATE", "ours"), block("CERTIFICATE", "its")
	t.Setenv("SSL_CERT_FILE", writeFile(t, filepath.Join(t.TempDir(), "ours"), ours, 0o600))
	t.Setenv("SSL_CERT_DIR", "")
	path := writeFile(t, filepath.Join(t.TempDir(), "its"), block("PRIVATE KEY", "key")+its, 0o600)
	cmd := shell("cat $CURL_CA_BUNDLE $NODE_EXTRA_CA_CERTS")
	cmd.Env = append(cmd.Env, "NODE_EXTRA_CA_CERTS="+path)
	out, err := thisMachine(t).run(t, cmd, Spec{Hosts: patterns(t, "example.com")})
	check(t, err)
	if want := strings.TrimSpace(ours + ours + its); out != want {
		t.Errorf("got %q, want %q", out, want)
	}
}

func BenchmarkStart(b *testing.B) {
	m, home, secret := thisMachine(b), b.TempDir(), newSecret(b)
	cmd := proc.Command{Path: "/bin/true"}
	b.Run("plain", func(b *testing.B) {
		for b.Loop() {
			check(b, errorOf(output(b, cmd)))
		}
	})
	for name, spec := range map[string]Spec{
		"confined":      {Home: home},
		"with a secret": {Home: home, Hosts: secret.Hosts, Secrets: []Secret{secret}},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				check(b, errorOf(m.run(b, cmd, spec)))
			}
		})
	}
}

// Under a new HOME, mise finds no runtime of its own and silently runs the system's.
func TestAVersionManagerFindsItsRuntimes(t *testing.T) {
	for folder, variable := range map[string]string{"mise": "MISE_DATA_DIR", ".asdf": "ASDF_DATA_DIR"} {
		root := filepath.Join(resolved(t.TempDir()), folder)
		writeFile(t, filepath.Join(root, "installs", "node"), "echo managed", 0o700)
		shim := writeFile(t, filepath.Join(root, "shims", "node"), "#!/bin/sh\n. $"+variable+"/installs/node", 0o700)
		if out, err := thisMachine(t).run(t, proc.Command{Path: shim, Dir: "/"}, Spec{}); out != "managed" {
			t.Errorf("%s: got %q, %v", folder, out, err)
		}
	}
}
