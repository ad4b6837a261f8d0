package trust

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/environ"
)

// A pipeline is what a CI system says of the pull request that it is checking. It is zero outside one.
type pipeline struct {
	targets []string // revisions that may hold the branch to merge into, best first
	fetch   string   // what to fetch if git has none of them
	// head is the pull request's commit, where it is not what gets checked out by default.
	head string
}

// githubEvent is the part of a workflow's payload that names commits.
type githubEvent struct {
	MergeGroup struct {
		BaseSHA string `json:"base_sha"`
		BaseRef string `json:"base_ref"`
	} `json:"merge_group"`
	PullRequest struct {
		Head struct {
			SHA string `json:"sha"`
		} `json:"head"`
	} `json:"pull_request"`
}

func detectPipeline(env environ.Env) (pipeline, error) {
	branch := cmp.Or(env.Get("GITHUB_BASE_REF"), env.Get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"))
	tip := env.Get("CI_MERGE_REQUEST_TARGET_BRANCH_SHA")
	fork := env.Get("CI_MERGE_REQUEST_DIFF_BASE_SHA")
	var p pipeline

	if name := env.Get("GITHUB_EVENT_NAME"); name == "merge_group" || name == "pull_request_target" {
		event, err := readEvent(env.Get("GITHUB_EVENT_PATH"))
		if err != nil {
			return pipeline{}, fmt.Errorf("cannot tell which commits this %s event is about: %w", name, err)
		}
		tip = event.MergeGroup.BaseSHA
		branch = cmp.Or(branch, strings.TrimPrefix(event.MergeGroup.BaseRef, "refs/heads/"))
		p.head = event.PullRequest.Head.SHA
	}

	tracking := ""
	if branch != "" {
		tracking = "refs/remotes/origin/" + branch
	}
	p.targets = slices.DeleteFunc([]string{tip, tracking, fork}, func(revision string) bool { return revision == "" })
	p.fetch = cmp.Or(branch, tip, fork)
	return p, nil
}

func readEvent(path string) (githubEvent, error) {
	var event githubEvent
	content, err := os.ReadFile(path)
	if err != nil {
		return event, err
	}
	if err := json.Unmarshal(content, &event); err != nil {
		return event, err
	}
	if event == (githubEvent{}) {
		return event, errors.New("its payload names none")
	}
	return event, nil
}

// checkCheckout refuses to go on where the base would only be compared with itself, and pass.
func (p pipeline) checkCheckout(ctx context.Context, lockPath string) error {
	if p.head == "" {
		return nil
	}
	dir := filepath.Dir(lockPath)
	checkedOut, _ := gitLine(ctx, dir, "rev-parse", "HEAD")
	// The object names its parents even in a shallow clone, which does not have them.
	object, _ := gitLine(ctx, dir, "cat-file", "commit", "HEAD")
	header, _, _ := strings.Cut(object, "\n\n")
	if checkedOut == p.head || strings.Contains(header, "\nparent "+p.head+"\n") {
		return nil
	}
	return errors.New("under pull_request_target, what is checked out is not the pull request\n" +
		"Use the pull_request event, or check out github.event.pull_request.head.sha")
}
