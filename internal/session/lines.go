package session

import (
	"bufio"
	"bytes"
	"errors"
	"io"
)

// lineFeeds ends each line of a stream with LF, where the standard also allows CR and CRLF.
type lineFeeds struct {
	from    io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.from.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := p[:0]
	for _, b := range p[:n] {
		switch {
		case b == '\r':
			kept = append(kept, '\n')
		case b != '\n' || !l.afterCR:
			kept = append(kept, b)
		}
		l.afterCR = b == '\r'
	}
	return len(kept), err
}

// readLine returns a line with its end, or with an error what there was of it.
func readLine(r *bufio.Reader, limit int) ([]byte, error) {
	var chunks [][]byte
	for {
		chunk, err := r.ReadSlice('\n')
		limit -= len(chunk)
		if limit < 0 {
			return nil, errTooLarge
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Join(append(chunks, chunk), nil), err
		}
		chunks = append(chunks, bytes.Clone(chunk))
	}
}
