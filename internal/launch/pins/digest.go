package pins

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/mcpctl/mcpctl/internal/exact"
)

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
	r := bufio.NewReaderSize(content, 32<<10)
	sum := sha256.New()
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
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
	}
}
