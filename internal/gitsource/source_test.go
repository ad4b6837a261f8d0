package gitsource

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/internal/environ"
)

// A remote is a repository of the test's own, with a cache to fetch it into.
type remote struct {
	*testing.T
	dir, cache string
	env        environ.Env
}

func newRemote(t *testing.T) *remote {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil || runtime.GOOS == "windows" {
		t.Skip("it needs git, and links")
	}
	t.Parallel()
	r := &remote{T: t, dir: filepath.Join(t.TempDir(), "r"), cache: t.TempDir()}
	r.env = environ.Env{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "MCPCTL_CACHE_DIR=" + r.cache, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com",
	}
	r.must(os.MkdirAll(filepath.Join(r.dir, "mcp"), 0o777))
	r.sh("git init -q -b main")
	r.commit("echo one > mcp/a")
	return r
}

func (r *remote) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *remote) sh(script string) string {
	r.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = r.dir, r.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (r *remote) commit(script string) string {
	r.Helper()
	return r.sh(script + "; git add -A; git commit -qm change; git rev-parse HEAD")
}

func (r *remote) source(text string) *Source {
	r.Helper()
	s, err := New(strings.Replace(text, "URL", "file://"+r.dir, 1), r.env)
	r.must(err)
	return s
}

// serve offers the repository over HTTP on loopback, behind a handler that may keep a request from it.
func (r *remote) serve(admit func(http.ResponseWriter, *http.Request) bool) (host string) {
	backend := &cgi.Handler{
		Path: filepath.Join(r.sh("git --exec-path"), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + filepath.Dir(r.dir), "GIT_HTTP_EXPORT_ALL=1"},
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if admit(w, request) {
			backend.ServeHTTP(w, request)
		}
	}))
	r.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// expect fetches. It then wants the copy's file a, or no copy for "", and an error with a text, or none for "".
func (r *remote) expect(s *Source, content, complaint string) {
	r.Helper()
	err := s.Fetch(r.Context())
	if (err == nil) != (complaint == "") || !strings.Contains(fmt.Sprint(err), complaint) {
		r.Fatalf("the fetch gave %v, want %q", err, complaint)
	}
	if _, isStale := errors.AsType[*StaleError](err); err != nil && isStale != (content != "") {
		r.Fatalf("stale is %v for %v", isStale, err)
	}
	c, err := s.Current()
	if content == "" && err != nil {
		return
	}
	r.must(err)
	for _, dir := range []string{c.Path, s.WorkDir()} {
		if got, _ := os.ReadFile(filepath.Join(dir, "a")); strings.TrimSpace(string(got)) != content {
			r.Fatalf("%s has %q, want %q", dir, got, content)
		}
	}
}

func age(r *remote, s *Source, by time.Duration) {
	r.must(os.WriteFile(s.file("checked"), []byte(time.Now().Add(-by).Format(time.RFC3339)), 0o600))
}

func TestACopyFollowsItsRef(t *testing.T) {
	r := newRemote(t)
	first := r.commit("echo gone > mcp/b; echo '* ident eol=crlf' > mcp/.gitattributes; " +
		"git config core.safecrlf false; git tag -am v1 v1")
	s, tagged, fixed := r.source("git::URL//mcp"), r.source("git::URL//mcp?ref=v1"), r.source("git::URL//mcp?ref="+first)
	r.expect(s, "one", "")
	for _, text := range []string{"two", "three", "four"} {
		r.commit("rm -f mcp/b; echo " + text + " > mcp/a")
		r.expect(s, text, "")
	}
	r.expect(tagged, "one", "")
	r.expect(fixed, "one", "")
	c, _ := s.Current()
	if text, _ := os.ReadFile(filepath.Join(c.Path, "a")); string(text) != "four\n" {
		t.Errorf("the file was changed on its way out: %q", text)
	}
	if _, err := os.Stat(filepath.Join(s.WorkDir(), "b")); err == nil {
		t.Error("a removed file stays")
	}
	if copies, _ := os.ReadDir(s.file("copies")); len(copies) != 2 {
		t.Errorf("there are %d copies", len(copies))
	}

	for _, folder := range []string{"work", "copies"} {
		r.must(errors.Join(os.RemoveAll(s.file(folder)), os.RemoveAll(fixed.file(folder))))
		r.expect(s, "four", "")
		r.expect(fixed, "one", "")
	}

	file := r.source("git::" + r.dir + "//mcp/a?ref=main")
	r.must(file.Fetch(t.Context()))
	if c, _ := file.Current(); filepath.Base(c.Path) != "a" || !strings.HasSuffix(file.Name(c.Path), "//mcp/a?ref=main") {
		t.Errorf("got %s, named %s", c.Path, file.Name(c.Path))
	}
	r.expect(r.source("git::URL//nowhere"), "", `no folder or file "nowhere"`)
	r.expect(r.source("git::URL?ref=mian"), "", `no branch or tag "mian"`)
}

func TestAMergeOfAnOlderBranchIsNoRewind(t *testing.T) {
	r := newRemote(t)
	r.sh("git checkout -qb old")
	r.commit("echo two > mcp/a")
	r.sh("git checkout -q main")
	r.commit("echo x > x")
	r.commit("echo y > x")
	s := r.source("git::URL//mcp")
	r.expect(s, "one", "")
	r.sh("git merge -q -m merge old")
	r.expect(s, "two", "")
}

func TestUnreachable(t *testing.T) {
	r := newRemote(t)
	s, fixed := r.source("git::URL//mcp"), r.source("git::URL//mcp?ref="+r.sh("git rev-parse HEAD"))
	r.expect(s, "one", "")
	r.expect(fixed, "one", "")
	r.must(os.Rename(r.dir, r.dir+".away"))
	r.expect(r.source("git::URL"), "", "cannot fetch")
	age(r, s, 23*time.Hour)
	r.expect(s, "one", "serves until")
	for _, by := range []time.Duration{25 * time.Hour, -25 * time.Hour} {
		age(r, s, by)
		age(r, fixed, by)
		r.expect(s, "", "more than a day old")
		r.expect(fixed, "one", "")
	}
	r.must(os.Rename(r.dir+".away", r.dir))
	r.expect(s, "one", "")
}

func TestRewound(t *testing.T) {
	r := newRemote(t)
	s := r.source("git::URL//mcp?ref=main")
	revoked := r.commit("echo two > mcp/a")
	r.expect(s, "two", "")
	r.sh("git reset -q --hard HEAD~1")
	r.expect(s, "two", "main has been rewound")
	r.commit("echo other > mcp/a")
	r.expect(s, "two", "main has been rewound")
	age(r, s, 25*time.Hour)
	r.expect(s, "", "main has been rewound")
	r.sh("git merge -q -s ours -m both " + revoked)
	r.expect(s, "other", "")

	// Whoever may push only a tag cannot stand in for the branch.
	r.sh("git checkout -q --detach")
	r.commit("echo tag > mcp/a")
	r.sh("git tag main")
	r.expect(s, "other", "")
	r.expect(r.source("git::URL//mcp/?ref=refs/heads/main"), "other", "")
}

func TestSlow(t *testing.T) {
	r := newRemote(t)
	var stalls atomic.Value
	stalls.Store("")
	hungUp := make(chan bool, 10)
	host := r.serve(func(_ http.ResponseWriter, request *http.Request) bool {
		if stalls.Load() != request.Method {
			return true
		}
		<-request.Context().Done()
		hungUp <- true
		return false
	})
	s := r.source("git::http://" + host + "/r//mcp")
	r.expect(s, "one", "")
	r.commit("echo two > mcp/a")
	stalls.Store(http.MethodGet)
	s.limits.answer = time.Second
	r.expect(s, "one", "it took more than 1s")
	<-hungUp // so git's helper has ended too

	fresh := r.source("git::http://" + host + "/r")
	fresh.limits.fetch = time.Second
	r.expect(fresh, "", "it took more than 1s")
	stalls.Store("")
	s.limits.answer = time.Minute
	r.expect(s, "two", "")
}

func TestHuge(t *testing.T) {
	r := newRemote(t)
	s := r.source("git::URL//mcp")
	s.limits.size, s.limits.entries, s.limits.transfer = 1<<20, 100, 1<<20
	r.expect(s, "one", "")
	r.commit("echo two > mcp/a; head -c 2000000 /dev/zero > mcp/zeros")
	r.expect(s, "one", "its files have more than 1.0 MiB")

	// Seven small objects stand for ten million files.
	r.sh(`git rm -q mcp/zeros; git commit -qm less; entry="100644 blob $(git rev-parse HEAD:mcp/a)"
		for level in 1 2 3 4 5 6 7; do
			entry="040000 tree $(for i in 0 1 2 3 4 5 6 7 8 9; do printf '%s\t%s\n' "$entry" $i; done | git mktree)"
		done
		git update-ref HEAD $(git commit-tree -p HEAD -m many $(printf '%s\tmcp\n' "$entry" | git mktree))`)
	r.expect(s, "one", "more than 100 files and folders")

	noise := make([]byte, 8<<20)
	_, _ = rand.Read(noise)
	r.must(os.WriteFile(filepath.Join(r.dir, "noise"), noise, 0o666))
	r.commit("true")
	r.expect(s, "one", "it sends more than 1.0 MiB")
	if size := s.packedSize(); size > 1<<20 {
		t.Errorf("%d bytes stay in the cache", size)
	}
	s.limits.transfer = 16 << 20
	r.expect(s, "two", "")
}

func TestLinks(t *testing.T) {
	r := newRemote(t)
	s := r.source("git::URL//mcp")
	r.commit("mkdir mcp/sub; mv mcp/a mcp/sub/a; ln -s sub/a mcp/a; ln -s .. mcp/sub/up; echo outside > outside")
	r.expect(s, "one", "")
	for _, target := range []string{
		filepath.Join(r.dir, "outside"), "../outside", "../../current", "sub/up/..", "b", "../next/a",
	} {
		r.commit("echo two > mcp/sub/a; rm -f mcp/b; ln -s " + target + " mcp/b")
		r.expect(s, "one", `"b" is a link that leads out of its folder, or to nothing`)
	}
	r.commit("rm mcp/b")
	r.expect(s, "two", "")
}

func TestFetchesAtOnce(t *testing.T) {
	r := newRemote(t)
	for _, text := range []string{"two", "three"} {
		r.commit("echo " + text + " > mcp/a")
		var all sync.WaitGroup
		for range 6 {
			s := r.source("git::URL//mcp") // each opens the lock for itself, as a process does
			s.limits.answer = time.Minute
			all.Go(func() {
				err := s.Fetch(t.Context())
				c, _ := s.Current()
				if got, _ := os.ReadFile(filepath.Join(c.Path, "a")); err != nil || string(got) != text+"\n" {
					t.Errorf("got %q, %v", got, err)
				}
			})
		}
		all.Wait()
	}
}

func TestATokenIsNeitherPrintedNorStored(t *testing.T) {
	r := newRemote(t)
	const token = "s3cr/et"
	r.sh(`git config --global credential.helper store; git config --global trace2.eventTarget "$HOME/trace"`)
	var mode atomic.Value
	mode.Store("")
	elsewhere := r.serve(func(http.ResponseWriter, *http.Request) bool {
		t.Error("a redirect was followed")
		return false
	})
	host := r.serve(func(w http.ResponseWriter, request *http.Request) bool {
		_, password, _ := request.BasicAuth()
		switch {
		case mode.Load() == "redirect":
			http.Redirect(w, request, "http://"+elsewhere+request.RequestURI, http.StatusFound)
		case mode.Load() == "echo":
			http.Error(w, "bad token "+password, http.StatusForbidden)
		case password != token:
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
		default:
			return true
		}
		return false
	})
	r.expect(r.source("git::http://me:wrong@"+host+"/r//mcp"), "", "refuses access")
	s := r.source("git::http://me:s3cr%2Fet@" + host + "/r//mcp")
	r.expect(s, "one", "")
	printed := s.String()
	for _, m := range []string{"redirect", "echo"} {
		mode.Store(m)
		r.expect(s, "one", "returned error")
		printed += s.Fetch(t.Context()).Error()
	}
	for _, dir := range []string{r.cache, r.env.Get("HOME")} {
		r.must(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			text, _ := os.ReadFile(path)
			printed += path + string(text)
			return err
		}))
	}
	if strings.Contains(printed, "s3cr") || strings.Contains(printed, s.login) {
		t.Error("the token is printed or stored")
	}
}
