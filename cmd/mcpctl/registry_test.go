package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// A registry serves npm's packages, Python's and images on loopback, for one script.
type registry struct {
	origin string

	mu     sync.Mutex
	files  map[string]served // by path
	npm    map[string]*npmIndex
	python map[string]map[string]string // by package and wheel, its link
	// These are set by the command of the same name.
	token              string
	down, odd, undated bool
	together           *rendezvous
}

type served struct {
	mediaType string
	content   []byte
}

type registryKey struct{}

// withRegistry gives each script a registry, which is its user's for npm and uv, and the commands that fill it.
func withRegistry(p testscript.Params) testscript.Params {
	setup := p.Setup
	p.Setup = func(env *testscript.Env) error {
		if err := setup(env); err != nil {
			return err
		}
		r := &registry{files: map[string]served{}, npm: map[string]*npmIndex{}, python: map[string]map[string]string{}}
		server := httptest.NewServer(r)
		env.Defer(server.Close)
		r.origin = server.URL
		env.Values[registryKey{}] = r
		env.Setenv("REGISTRY", server.Listener.Addr().String())
		env.Setenv("MCPCTL_CACHE_DIR", filepath.Join(env.WorkDir, "cache"))
		env.Setenv("UV_DEFAULT_INDEX", r.origin+"/simple")
		env.Setenv("UV_PYTHON_DOWNLOADS", "never")
		return os.WriteFile(filepath.Join(env.Getenv("HOME"), ".npmrc"), []byte("registry="+r.origin+"/npm/\n"), 0o666)
	}
	for name, command := range map[string]func(*registry, *testscript.TestScript, []string){
		"registry": (*registry).set, "publish": (*registry).publish, "wheel": (*registry).wheel, "push": (*registry).push,
	} {
		p.Cmds[name] = func(ts *testscript.TestScript, _ bool, args []string) {
			r := ts.Value(registryKey{}).(*registry)
			r.mu.Lock()
			defer r.mu.Unlock()
			command(r, ts, args)
		}
	}
	return p
}

// registry MODE changes how it answers:
//
//	token TOKEN  only to this token, as a bearer's or as a password
//	down, up     with 503, and as before
//	odd          with tarballs at other addresses than the usual, from now on
//	undated      with no dates
//	together N   with no tarball until N are asked for at once
func (r *registry) set(ts *testscript.TestScript, args []string) {
	switch args[0] {
	case "token":
		r.token = args[1]
	case "down", "up":
		r.down = args[0] == "down"
	case "odd":
		r.odd = true
	case "undated":
		r.undated = true
	case "together":
		r.together = &rendezvous{all: make(chan struct{})}
		_, err := fmt.Sscan(args[1], &r.together.missing)
		ts.Check(err)
	default:
		ts.Fatalf("unknown mode %q", args[0])
	}
}

type rendezvous struct {
	missing int
	all     chan struct{}
}

func (r *registry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if !r.meet(request) {
		http.Error(w, "the others never came", http.StatusGone)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	file, found := r.find(request.URL.Path)
	_, password, _ := request.BasicAuth()
	switch {
	case r.down:
		http.Error(w, "down", http.StatusServiceUnavailable)
	case r.challenges(w, request):
	case r.token != "" && password != r.token && request.Header.Get("Authorization") != "Bearer "+r.token:
		w.WriteHeader(http.StatusUnauthorized)
		fmt.Fprintf(w, `{"error": "%s is refused"}`, request.Header.Get("Authorization"))
	case !found:
		http.NotFound(w, request)
	default:
		w.Header().Set("Content-Type", file.mediaType)
		w.Header().Set("Cache-Control", "max-age=300") // as the public ones do
		http.ServeContent(w, request, "", time.Time{}, bytes.NewReader(file.content))
	}
}

func (r *registry) meet(request *http.Request) bool {
	r.mu.Lock()
	together := r.together
	if together == nil || !strings.HasSuffix(request.URL.Path, ".tgz") {
		r.mu.Unlock()
		return true
	}
	together.missing--
	if together.missing == 0 {
		close(together.all)
	}
	r.mu.Unlock()
	select {
	case <-together.all:
		return true
	case <-request.Context().Done():
	case <-time.After(30 * time.Second):
	}
	return false
}

func (r *registry) find(name string) (served, bool) {
	if index := r.npm[strings.TrimPrefix(name, "/npm/")]; index != nil {
		shown := *index
		if r.undated {
			shown.Time = nil
		}
		text, _ := json.Marshal(shown)
		return served{"application/json", text}, true
	}
	file, found := r.files[name]
	return file, found
}

type npmIndex struct {
	Name     string                    `json:"name"`
	Tags     map[string]string         `json:"dist-tags"`
	Versions map[string]map[string]any `json:"versions"`
	Time     map[string]time.Time      `json:"time,omitempty"`
}

// publish DIR VERSION [tag=TAG] [age=DURATION] [MEMBER=JSON...] adds the npm package in DIR, as the latest unless
// it has another tag. VERSION stands for itself in its files, and NAME for the folder's name.
// A member is set only in what the registry says of it.
func (r *registry) publish(ts *testscript.TestScript, args []string) {
	version, fill := args[1], strings.NewReplacer("VERSION", args[1], "NAME", path.Base(args[0]))
	var manifest map[string]any
	ts.Check(json.Unmarshal([]byte(fill.Replace(ts.ReadFile(args[0]+"/package.json"))), &manifest))
	name, tag, published := manifest["name"].(string), "latest", time.Now().UTC()
	for _, option := range args[2:] {
		switch key, value, _ := strings.Cut(option, "="); key {
		case "tag":
			tag = value
		case "age":
			age, err := time.ParseDuration(value)
			ts.Check(err)
			published = published.Add(-age)
		default:
			manifest[key] = json.RawMessage(value)
		}
	}

	tarball := tarballOf(ts, os.DirFS(ts.MkAbs(args[0])), fill)
	sum := sha512.Sum512(tarball)
	address := fmt.Sprintf("/npm/%s/-/%s-%s.tgz", name, path.Base(name), version)
	if r.odd {
		address = fmt.Sprintf("/npm/download/%x", sum[:8])
	}
	r.files[address] = served{"application/octet-stream", tarball}
	manifest["dist"] = map[string]string{
		"tarball": r.origin + address, "integrity": "sha512-" + base64.StdEncoding.EncodeToString(sum[:]),
	}

	if r.npm[name] == nil {
		r.npm[name] = &npmIndex{name, map[string]string{}, map[string]map[string]any{}, map[string]time.Time{}}
	}
	index := r.npm[name]
	index.Tags[tag], index.Versions[version] = version, manifest
	if index.Time[version].IsZero() {
		index.Time[version] = published
	}
}

func tarballOf(ts *testscript.TestScript, files fs.FS, fill *strings.Replacer) []byte {
	var tarball bytes.Buffer
	zipped := gzip.NewWriter(&tarball)
	archive := tar.NewWriter(zipped)
	names, err := fs.Glob(files, "*")
	ts.Check(err)
	for _, name := range slices.Sorted(slices.Values(names)) {
		text, err := fs.ReadFile(files, name)
		ts.Check(err)
		content := fill.Replace(string(text))
		ts.Check(archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(content))}))
		fmt.Fprint(archive, content)
	}
	ts.Check(archive.Close())
	ts.Check(zipped.Close())
	return tarball.Bytes()
}
