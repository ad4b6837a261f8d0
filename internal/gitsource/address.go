package gitsource

import (
	"cmp"
	"encoding/base64"
	"errors"
	"io/fs"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/wire"
)

const prefix = "git::"

// Is reports whether a path is meant as a source, well written or not.
func Is(text string) bool { return strings.HasPrefix(text, prefix) || strings.Contains(text, "://") }

// An address is git::URL[//DIR][?ref=REF].
type address struct {
	url string // without a password, and over HTTP without a user
	dir string // empty for the root
	ref string // empty for the default branch
	// login is what the URL held of those, as Basic authentication encodes it.
	login string
}

// String holds no secret.
func (a address) String() string {
	text := prefix + a.url
	if a.dir != "" {
		text += "//" + a.dir
	}
	if a.ref != "" {
		text += "?ref=" + a.ref
	}
	return text
}

// parse never quotes the text in an error: a token may stand anywhere in one that is badly written.
func parse(text string) (a address, err error) {
	text, isGit := strings.CutPrefix(text, prefix)
	if !isGit {
		return address{}, errors.New("a repository is named as git::URL[//DIR][?ref=REF]")
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		return address{}, errors.New("a git source must not hold a control character")
	}
	text, query, hasQuery := strings.Cut(text, "?")
	if hasQuery {
		a.ref, err = parseRef(query)
	}
	if err != nil {
		return address{}, err
	}

	start := 0
	if scheme, _, found := strings.Cut(text, "://"); found {
		start = len(scheme + "://")
	}
	repository, dir, _ := strings.Cut(text[start:], "//")
	a.dir = strings.Trim(dir, "/")
	if a.dir != "" && (!fs.ValidPath(a.dir) || a.dir == "." || strings.ContainsAny(a.dir, `\@`)) {
		return address{}, errors.New("what follows // in a git source is a path within the repository, " +
			"without . or .. in it")
	}
	if start > 0 {
		a.url, a.login, err = parseURL(text[:start] + repository)
	} else {
		a.url, err = parseShortForm(repository)
	}
	if err != nil {
		return address{}, err
	}
	return a, nil
}

func parseRef(query string) (string, error) {
	escaped, isRef := strings.CutPrefix(query, "ref=")
	ref, err := url.PathUnescape(escaped)
	isOdd := func(r rune) bool { return r <= ' ' || strings.ContainsRune(`~^:?*[\&`, r) }
	if !isRef || err != nil || ref == "" || strings.ContainsFunc(ref, isOdd) || strings.ContainsAny(ref[:1], "-+") {
		return "", errors.New("a git source may end only in ?ref= and a branch, a tag or a whole commit id")
	}
	return ref, nil
}

func parseURL(text string) (plain, login string, err error) {
	u, err := url.Parse(text)
	// A password with a slash in it would pass for a host and a path, and be printed.
	if err != nil || u.Fragment != "" || u.Scheme != "file" && strings.Contains(u.Path, "@") {
		return "", "", errors.New("the URL of a git source is not valid; in a password, write / as %2F and # as %23")
	}
	password, hasPassword := u.User.Password()
	switch {
	case (u.Scheme == "http" || u.Scheme == "git") && !wire.IsLoopback(u.Hostname()):
		return "", "", errors.New("a git source must use https or ssh, unless its host is a loopback address")
	case u.User != nil && (u.Scheme == "http" || u.Scheme == "https"):
		login = base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))
		u.User = nil
	case hasPassword:
		return "", "", errors.New("only an https URL of a git source can hold a password")
	case !slices.Contains(strings.Split(protocols, ":"), u.Scheme):
		return "", "", errors.New("a git source must use https, ssh or file")
	}
	return strings.TrimSuffix(u.String(), "/"), login, nil
}

// parseShortForm reads [USER@]HOST:PATH, which git reaches over SSH, or the path of a repository on this machine.
func parseShortForm(text string) (string, error) {
	host, path, hasColon := strings.Cut(text, ":")
	const drive = 1
	switch {
	case text == "":
		return "", errors.New("git:: must be followed by the URL of a repository")
	case !hasColon || len(host) == drive || strings.Contains(host, "/"):
		return paths.Absolute(text), nil
	case strings.HasPrefix(host, "-") || strings.HasPrefix(path, ":") || strings.Contains(path, "@"):
		return "", errors.New("a git source must use https, ssh or file")
	}
	return text, nil
}

// wanted is the name that messages give the ref.
func (a address) wanted() string { return cmp.Or(a.ref, "the default branch") }

// isFixed reports whether the ref is a commit, which cannot move.
func (a address) isFixed() bool { return isCommitID(a.ref) }

func isCommitID(text string) bool {
	return (len(text) == 40 || len(text) == 64) && strings.Trim(text, "0123456789abcdef") == ""
}
