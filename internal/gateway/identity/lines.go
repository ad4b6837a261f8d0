package identity

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

const (
	tokenPrefix  = "mcpctl_" // by which a secret scanner, or a person, can know one
	digestPrefix = "sha256:"
)

type digest = [sha256.Size]byte

// NewToken returns a random token, and the line of a tokens file that gives it an identity.
func NewToken(id Identity) (token, line string, err error) {
	if err := id.check(); err != nil {
		return "", "", err
	}
	token = tokenPrefix + rand.Text() + rand.Text()
	sum := fmt.Sprintf("%s%x", digestPrefix, sha256.Sum256([]byte(token)))
	return token, strings.Join(slices.Concat([]string{id.Name, sum}, id.Groups), " "), nil
}

// parse reads a tokens file. Its errors quote nothing, since people paste a token where its digest belongs.
func parse(text string) (map[digest]Identity, error) {
	known := make(map[digest]Identity)
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		fields := strings.Fields(line)
		if len(fields) == 0 {
			continue
		}
		sum, id, err := parseFields(fields)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		if _, repeated := known[sum]; repeated {
			return nil, fmt.Errorf("line %d: an earlier line has the same digest, and a token is one caller", i+1)
		}
		known[sum] = id
	}
	return known, nil
}

func parseFields(fields []string) (digest, Identity, error) {
	errForm := errors.New(`a line is NAME sha256:HEX [GROUP...], as "mcpctl token NAME" prints it`)
	if len(fields) < 2 {
		return digest{}, Identity{}, errForm
	}
	digits, marked := strings.CutPrefix(fields[1], digestPrefix)
	sum, err := hex.DecodeString(digits)
	if !marked || err != nil || len(sum) != sha256.Size {
		return digest{}, Identity{}, errForm
	}
	if digest(sum) == sha256.Sum256(nil) {
		return digest{}, Identity{}, errors.New("that is the digest of an empty token")
	}
	id := Identity{Name: fields[0], Groups: fields[2:]}
	return digest(sum), id, id.check()
}

// check says why an identity cannot stand on a line.
func (id Identity) check() error {
	if IsCommon(id.Name) {
		return fmt.Errorf("the names %s and %s are taken", Anonymous, Shared)
	}
	breaksLine := func(r rune) bool { return unicode.IsSpace(r) || hidden.Is(r) || r == '#' || r == ',' }
	for _, word := range append([]string{id.Name}, id.Groups...) {
		switch {
		case word == "" || !utf8.ValidString(word) || strings.ContainsFunc(word, breaksLine):
			return errors.New("a name or a group is one word, with no comma, # or hidden character")
		case strings.HasPrefix(word, digestPrefix):
			// Two lines that have been joined would give the first caller the groups of the second.
			return errors.New("a digest stands where a name or a group belongs; each caller needs a line of its own")
		}
	}
	return nil
}
