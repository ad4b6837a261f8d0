// Package pins measures the files that hold a server's code.
package pins

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/state"
)

// ErrNoMatch reports a pattern that matches no file.
var ErrNoMatch = errors.New("matches no file")

// Path resolves a path of the configuration against the folder where it starts.
func Path(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, filepath.FromSlash(name))
}

// Files returns the digest of each file that a launch's pin_files match.
// root is the configuration's folder. With [ErrNoMatch], it still returns what the other patterns match.
func Files(root string, s *state.Stdio) (map[string]string, error) {
	if s == nil || len(s.PinFiles) == 0 {
		return nil, nil
	}
	dir := Path(root, s.Dir)
	var names []string
	var unmatched error
	for _, pattern := range s.PinFiles {
		base, glob := doublestar.SplitPattern(path.Clean(pattern))
		matches, err := doublestar.Glob(os.DirFS(Path(dir, base)), glob, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
		if err != nil {
			return nil, fmt.Errorf("pin_files pattern %q: %w", pattern, err)
		}
		// The lock cannot hold its own digest, and git's files change by themselves.
		matches = slices.DeleteFunc(matches, func(m string) bool {
			return path.Base(m) == state.FileName || slices.Contains(strings.Split(m, "/"), ".git")
		})
		if len(matches) == 0 {
			unmatched = fmt.Errorf("pin_files pattern %q %w", pattern, ErrNoMatch)
			if info, err := os.Stat(Path(dir, pattern)); err == nil && info.IsDir() {
				unmatched = fmt.Errorf("%w; for all that a folder holds, end it in /**", unmatched)
			}
		}
		for _, match := range matches {
			names = append(names, path.Join(base, match))
		}
	}

	digests := make([]string, len(names))
	err := rescue.Each(names, runtime.GOMAXPROCS(0), func(i int, name string) (err error) {
		digests[i], err = Digest(Path(dir, name))
		return err
	})
	files := make(map[string]string, len(names))
	for i, name := range names {
		files[name] = digests[i]
	}
	return files, cmp.Or(err, unmatched)
}

// Digest returns the SHA-256 digest of a regular file. In a text file CRLF counts
// as LF, since git may check it out either way.
func Digest(name string) (string, error) {
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a regular file", name)
	}
	f, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return DigestOf(f)
}

// DigestOf is [Digest] for content that is already open.
func DigestOf(content io.Reader) (string, error) {
	const sniff = 8000 // git calls a file binary if this many bytes hold a NUL
	r, sum := bufio.NewReaderSize(content, 32<<10), sha256.New()
	if head, _ := r.Peek(sniff); bytes.IndexByte(head, 0) >= 0 {
		_, err := r.WriteTo(sum)
		return exact.FormatDigest(sum.Sum(nil)), err
	}
	for {
		piece, err := r.ReadSlice('\r')
		piece, isCR := bytes.CutSuffix(piece, []byte("\r"))
		sum.Write(piece)
		if isCR {
			if next, _ := r.Peek(1); !bytes.Equal(next, []byte("\n")) {
				sum.Write([]byte("\r"))
			}
		}
		if errors.Is(err, io.EOF) {
			return exact.FormatDigest(sum.Sum(nil)), nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
	}
}
