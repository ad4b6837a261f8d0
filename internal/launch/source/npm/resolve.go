package npm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"os"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/semver"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

// A release is the fields that "npm view" is asked for.
type release struct {
	Version    string         `json:"version"`
	Integrity  string         `json:"dist.integrity"`
	Shasum     string         `json:"dist.shasum"`
	Latest     string         `json:"dist-tags.latest"`
	Deprecated jsontext.Value `json:"deprecated"`
}

// Resolve returns the release that npx would pick now: locked itself, if that still is it.
// It reads only the registry's metadata.
func (in *Installer) Resolve(ctx context.Context, locked state.Package) (state.Package, error) {
	releases, err := in.view(ctx)
	if err != nil {
		return state.Package{}, err
	}
	picked := pick(releases)
	p := state.Package{Spec: in.request.Spec, Name: in.request.Name, Version: picked.Version}
	p.Integrity = picked.integrity()
	if p.SameRelease(locked) {
		return locked, nil
	}
	p.Before = in.before(p)
	return p, in.check(p)
}

// view returns the releases that satisfy the request. There is at least one.
func (in *Installer) view(ctx context.Context) ([]release, error) {
	if err := os.MkdirAll(in.cache, 0o700); err != nil {
		return nil, err
	}
	// With its own cache, npm answers from there when the registry is down, and a new release would be missed.
	scratch, err := os.MkdirTemp(in.cache, "view-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	out, err := in.run(ctx, scratch, in.env, "view", in.request.Spec,
		"version", "dist.integrity", "dist.shasum", "dist-tags.latest", "deprecated", "--json", "--cache", scratch)
	if err != nil {
		return nil, err
	}
	// npm prints an array for a range that several releases satisfy, and else one or none.
	out = bytes.TrimSpace(out)
	if !bytes.HasPrefix(out, []byte("[")) {
		out = slices.Concat([]byte("["), out, []byte("]"))
	}
	var releases []release
	if err := json.Unmarshal(out, &releases); err != nil || len(releases) == 0 {
		return nil, fmt.Errorf("the registry has no release that matches %q", in.request.Spec)
	}
	return releases, nil
}

// pick prefers a release that is not deprecated, then the one that is tagged as latest, then the highest.
func pick(releases []release) release {
	current := slices.DeleteFunc(slices.Clone(releases), func(r release) bool { return exact.Text(r.Deprecated) != "" })
	if len(current) > 0 {
		releases = current
	}
	if i := slices.IndexFunc(releases, func(r release) bool { return r.Version == r.Latest }); i >= 0 {
		return releases[i]
	}
	return slices.MaxFunc(releases, func(a, b release) int { return semver.Compare("v"+a.Version, "v"+b.Version) })
}

// integrity falls back on the SHA-1 sum, which is all that old releases have.
func (r release) integrity() string {
	if sum, _ := hex.DecodeString(r.Shasum); r.Integrity == "" && len(sum) > 0 {
		return "sha1-" + base64.StdEncoding.EncodeToString(sum)
	}
	return r.Integrity
}

// check keeps a lock, or a registry, from naming another package than the launch does.
func (in *Installer) check(p state.Package) error {
	r := in.request
	asRequested := p.Spec == r.Spec && p.Name == r.Name && cmp.Or(r.Version, p.Version) == p.Version
	if !asRequested || !semver.IsValid("v"+p.Version) || p.Integrity == "" {
		return fmt.Errorf("there is no valid version and integrity for the package %q; upgrade it", r.Spec)
	}
	return nil
}
