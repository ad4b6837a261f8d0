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
	"github.com/mcpctl/mcpctl/internal/launcher"
	"github.com/mcpctl/mcpctl/state"
)

type release struct {
	Version    string         `json:"version"`
	Integrity  string         `json:"dist.integrity"`
	Shasum     string         `json:"dist.shasum"`
	Latest     string         `json:"dist-tags.latest"`
	Deprecated jsontext.Value `json:"deprecated"`
}

// Resolve returns the release that npx would pick now. It reads only the
// registry's metadata, and leaves Before unset.
func (in *Installer) Resolve(ctx context.Context, npx *launcher.Npx) (state.Package, error) {
	if err := os.MkdirAll(in.cache, 0o700); err != nil {
		return state.Package{}, err
	}
	// With its own cache, npm answers from there when the registry is down, and a new release would be missed.
	scratch, err := os.MkdirTemp(in.cache, "view-")
	if err != nil {
		return state.Package{}, err
	}
	defer os.RemoveAll(scratch)
	out, err := in.run(ctx, scratch, in.env, "view", npx.Spec, "version", "dist.integrity", "dist.shasum", "dist-tags.latest", "deprecated", "--json", "--cache", scratch)
	if err != nil {
		return state.Package{}, err
	}
	// npm prints an array for a range that several releases satisfy, and else one or none.
	if out = bytes.TrimSpace(out); !bytes.HasPrefix(out, []byte("[")) {
		out = slices.Concat([]byte("["), out, []byte("]"))
	}
	var releases []release
	if err := json.Unmarshal(out, &releases); err != nil || len(releases) == 0 {
		return state.Package{}, fmt.Errorf("the registry has no release that matches %q", npx.Spec)
	}
	if current := slices.DeleteFunc(slices.Clone(releases), func(r release) bool { return exact.Text(r.Deprecated) != "" }); len(current) > 0 {
		releases = current
	}
	picked := slices.MaxFunc(releases, func(a, b release) int { return semver.Compare("v"+a.Version, "v"+b.Version) })
	if i := slices.IndexFunc(releases, func(r release) bool { return r.Version == r.Latest }); i >= 0 {
		picked = releases[i]
	}
	if sum, _ := hex.DecodeString(picked.Shasum); picked.Integrity == "" && len(sum) > 0 {
		picked.Integrity = "sha1-" + base64.StdEncoding.EncodeToString(sum)
	}
	p := state.Package{Spec: npx.Spec, Name: npx.Name, Version: picked.Version, Integrity: picked.Integrity}
	return p, check(npx, p)
}

// check keeps a lock, or a registry, from naming another package than the launch does.
func check(npx *launcher.Npx, p state.Package) error {
	if p.Spec != npx.Spec || p.Name != npx.Name || !semver.IsValid("v"+p.Version) || cmp.Or(npx.Exact(), p.Version) != p.Version || p.Integrity == "" {
		return fmt.Errorf(`there is no valid version and integrity for the package %q; run "mcpctl apply --upgrade"`, npx.Spec)
	}
	return nil
}
