package npm

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// An index is what a registry says of one package.
type index struct {
	Tags     map[string]string         `json:"dist-tags"`
	Versions map[string]release        `json:"versions"`
	Time     map[string]jsontext.Value `json:"time"`
}

type release struct {
	Deprecated jsontext.Value `json:"deprecated"`
	Dist       struct {
		Integrity string `json:"integrity"`
		Shasum    string `json:"shasum"`
		Tarball   string `json:"tarball"`
	} `json:"dist"`
}

// The forms of an index. Only the full one has dates.
const (
	shortIndex = "application/vnd.npm.install-v1+json; q=1.0, application/json; q=0.8, */*"
	fullIndex  = "application/json"
)

func (r *registry) index(ctx context.Context, name, form string) (found index, err error) {
	const longest = 512 << 20
	err = r.get(ctx, name, r.base(name)+strings.Replace(name, "/", "%2f", 1), form, func(body io.Reader) error {
		found = index{}
		return json.UnmarshalRead(io.LimitReader(body, longest), &found,
			jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	})
	return found, err
}

// released is zero if the registry does not say.
func (i index) released(version string) time.Time {
	at, _ := time.Parse(time.RFC3339, exact.Text(i.Time[version]))
	return at.UTC().Truncate(time.Second)
}

// isTagged reports whether a tag leads to a version that npm has no reason to pass over.
func (i index) isTagged(tag, version string) bool {
	return i.Tags[tag] == version && exact.Text(i.Versions[version].Deprecated) == ""
}

// integrityLike returns the release's digest by the algorithm of another, or "". A mirror may give only SHA-1.
func (r release) integrityLike(other string) string {
	algorithm, _, _ := strings.Cut(other, "-")
	digests := strings.Fields(r.Dist.Integrity)
	if sum, _ := hex.DecodeString(r.Dist.Shasum); len(sum) > 0 {
		digests = append(digests, "sha1-"+base64.StdEncoding.EncodeToString(sum))
	}
	for _, digest := range digests {
		if strings.HasPrefix(digest, algorithm+"-") {
			return digest
		}
	}
	return ""
}
