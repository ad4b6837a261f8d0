package npm

import (
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"hash"
	"strings"
)

// parseIntegrity reads exactly one digest, as ALGORITHM-BASE64. Of several, any could be the one that matches.
func parseIntegrity(integrity string) (h hash.Hash, sum []byte, ok bool) {
	algorithm, encoded, _ := strings.Cut(integrity, "-")
	switch algorithm {
	case "sha512":
		h = sha512.New()
	case "sha384":
		h = sha512.New384()
	case "sha256":
		h = sha256.New()
	case "sha1": // all that releases from before 2017 have
		h = sha1.New()
	default:
		return nil, nil, false
	}
	sum, err := base64.StdEncoding.DecodeString(encoded)
	return h, sum, err == nil && len(sum) == h.Size()
}

// strongest returns the longest digest of a list, or "".
func strongest(integrity string) (best string) {
	for digest := range strings.FieldsSeq(integrity) {
		if _, _, ok := parseIntegrity(digest); ok && len(digest) > len(best) {
			best = digest
		}
	}
	return best
}
