//go:build real

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// forge stands in for GitHub, with one private repository, o/r, and its pull request 7.
//
//	forge                         serves the API, and the repository in $WORK/upstream
//	forge say USER TEXT [edited]  makes TEXT the only comment that a person wrote
//	forge event NAME BASE HEAD    writes the event of a run, for the given commits of upstream
//
// The comments that the action posts are written to comments.json.
func forge(ts *testscript.TestScript, _ bool, args []string) {
	work := ts.Getenv("WORK")
	switch {
	case len(args) == 0:
		serveForge(ts)
	case args[0] == "say":
		said := forgeComment{ID: 100, Body: args[2], User: forgeUsers()[args[1]], Created: "1", Updated: "1"}
		if slices.Contains(args[3:], "edited") {
			said.Updated = "2"
		}
		ts.Check(writeJSON(work+"/said.json", said))
	case args[0] == "event":
		base, head := upstreamCommit(ts, args[2]), upstreamCommit(ts, args[3])
		pull := map[string]any{"number": 7, "user": forgeUsers()["author"], "head": map[string]string{"sha": head}}
		event := map[string]any{"pull_request": pull}
		ts.Setenv("GITHUB_BASE_REF", args[2])
		if args[1] == "merge_group" {
			ref := "refs/heads/gh-readonly-queue/main/pr-7-" + base
			event = map[string]any{"merge_group": map[string]string{"base_sha": base, "head_ref": ref}}
			ts.Setenv("GITHUB_BASE_REF", "")
		}
		ts.Check(writeJSON(work+"/pull.json", pull))
		ts.Check(writeJSON(work+"/event.json", event))
		ts.Setenv("GITHUB_EVENT_NAME", args[1])
		ts.Setenv("GITHUB_EVENT_PATH", work+"/event.json")
		ts.Setenv("HEAD", head)
	default:
		ts.Fatalf("forge has no command %q", args[0])
	}
}

type forgeUser struct {
	ID         int    `json:"id"`
	Login      string `json:"login"`
	Type       string `json:"type"`
	permission string
}

func forgeUsers() map[string]forgeUser {
	return map[string]forgeUser{
		"author":   {1, "author", "User", "admin"},
		"reviewer": {2, "reviewer", "User", "write"},
		"reader":   {3, "reader", "User", "read"},
		"bot":      {4, "github-actions[bot]", "Bot", "write"},
		"app":      {5, "app[bot]", "Bot", "write"},
	}
}

// forgeViewer returns whom a request acts as. The token may-read is a fork's.
func forgeViewer(r *http.Request) (user forgeUser, mayWrite bool) {
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	owners := map[string]string{"may-write": "bot", "may-read": "bot", "personal": "reviewer", "installation": "app"}
	return forgeUsers()[owners[token]], token != "may-read"
}

type forgeComment struct {
	ID      int       `json:"id"`
	Body    string    `json:"body"`
	User    forgeUser `json:"user"`
	Created string    `json:"created_at"`
	Updated string    `json:"updated_at"`
}

func upstreamCommit(ts *testscript.TestScript, revision string) string {
	ts.Check(ts.Exec("git", "-C", ts.Getenv("WORK")+"/upstream", "rev-parse", revision))
	return strings.TrimSpace(ts.ReadFile("stdout"))
}

func serveForge(ts *testscript.TestScript) {
	git, err := exec.LookPath("git")
	ts.Check(err)
	repository := &cgi.Handler{
		Path: git,
		Args: []string{"http-backend"},
		Root: "/o/r",
		Env:  []string{"GIT_PROJECT_ROOT=" + ts.MkAbs("upstream/.git"), "GIT_HTTP_EXPORT_ALL=1"},
	}
	api := forgeAPI(ts.Getenv("WORK"))

	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		_, password, _ := r.BasicAuth()
		viewer, mayWrite := forgeViewer(r)
		switch {
		case len(r.Header.Values("Authorization")) > 1:
			http.Error(w, "{}", http.StatusBadRequest)
		case password == "may-write", password == "may-read":
			repository.ServeHTTP(w, r)
		case viewer.Login != "" && r.URL.Path == "/graphql":
			fmt.Fprintf(w, `{"data": {"viewer": {"login": %q}}}`, viewer.Login)
		case viewer.Login != "" && (mayWrite || r.Method == http.MethodGet):
			api.ServeHTTP(w, r)
		default:
			http.Error(w, "{}", http.StatusForbidden)
		}
	}))
	ts.Defer(server.Close)
	ts.Setenv("GITHUB_API_URL", server.URL)
	ts.Setenv("GITHUB_GRAPHQL_URL", server.URL+"/graphql")
	ts.Setenv("GITHUB_SERVER_URL", server.URL)
}

// forgeAPI lists a full page of others' comments first, so that a script must turn the page.
func forgeAPI(work string) http.Handler {
	const postedID = 101
	firstPage := make([]forgeComment, 100)
	for i := range firstPage {
		firstPage[i] = forgeComment{ID: i, User: forgeUsers()["reader"]}
	}
	firstPage[3].Body = "<!-- mcpctl plan: . --> a person's imitation"
	var posted []forgeComment

	mux := http.NewServeMux()
	mux.HandleFunc("GET /repos/o/r/pulls/7", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, work+"/pull.json")
	})
	mux.HandleFunc("GET /repos/o/r/collaborators/{login}/permission", func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"permission": %q}`, forgeUsers()[r.PathValue("login")].permission)
	})
	mux.HandleFunc("GET /repos/o/r/issues/7/comments", func(w http.ResponseWriter, r *http.Request) {
		page := firstPage
		if r.FormValue("page") != "1" {
			page = append([]forgeComment{}, posted...)
			var said forgeComment
			text, _ := os.ReadFile(work + "/said.json") // missing until someone speaks
			if err := json.Unmarshal(text, &said); err == nil {
				page = append(page, said)
			}
		}
		_ = json.NewEncoder(w).Encode(page)
	})
	mux.HandleFunc("POST /repos/o/r/issues/7/comments", func(_ http.ResponseWriter, r *http.Request) {
		viewer, _ := forgeViewer(r)
		c := forgeComment{ID: postedID + len(posted), User: viewer}
		_ = json.NewDecoder(r.Body).Decode(&c)
		posted = append(posted, c)
		_ = writeJSON(work+"/comments.json", posted)
	})
	mux.HandleFunc("PATCH /repos/o/r/issues/comments/{id}", func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		_ = json.NewDecoder(r.Body).Decode(&posted[id-postedID])
		_ = writeJSON(work+"/comments.json", posted)
	})
	return mux
}

func writeJSON(name string, value any) error {
	text, err := json.Marshal(value)
	return errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, text, 0o666))
}
