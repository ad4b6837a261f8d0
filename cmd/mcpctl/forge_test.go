//go:build real

package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"sync"

	"github.com/rogpeppe/go-internal/testscript"
)

// forge stands in for the part of GitHub's API that the action uses. It writes the
// comments of pull request 7 to comments.json. A full page of others' comes first.
func forge(ts *testscript.TestScript, _ bool, _ []string) {
	type comment struct {
		ID   int    `json:"id"`
		Body string `json:"body"`
		User struct {
			Type string `json:"type"`
		} `json:"user"`
	}
	var mu sync.Mutex
	comments := make([]comment, 100)
	for i := range comments {
		comments[i].ID, comments[i].User.Type = i, "User"
	}
	comments[3].Body = "<!-- mcpctl plan: . --> a person's imitation"

	mux := http.NewServeMux()
	mux.HandleFunc("GET /repos/o/r/issues/7/comments", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		_ = json.NewEncoder(w).Encode(comments[min(100*(page-1), len(comments)):min(100*page, len(comments))])
	})
	mux.HandleFunc("POST /repos/o/r/issues/7/comments", func(_ http.ResponseWriter, r *http.Request) {
		c := comment{ID: len(comments)}
		c.User.Type = "Bot"
		_ = json.NewDecoder(r.Body).Decode(&c)
		comments = append(comments, c)
	})
	mux.HandleFunc("PATCH /repos/o/r/issues/comments/{id}", func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		_ = json.NewDecoder(r.Body).Decode(&comments[id])
	})
	path := ts.MkAbs("comments.json")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if r.Header.Get("Authorization") != "Bearer may-write" {
			http.Error(w, "{}", http.StatusForbidden)
			return
		}
		mux.ServeHTTP(w, r)
		text, _ := json.Marshal(comments[100:])
		_ = os.WriteFile(path, fmt.Appendln(text), 0o666)
	}))
	ts.Defer(server.Close)
	ts.Setenv("GITHUB_API_URL", server.URL)
}
