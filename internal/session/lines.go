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
			return joined(append(chunks, chunk)), err
		}
		chunks = append(chunks, bytes.Clone(chunk))
	}
}

// joined is [bytes.Join] with a call for each chunk. That one cannot be interrupted while it copies,
// and the garbage collector, which a long line sets off, would spin until it has finished.
func joined(chunks [][]byte) []byte {
	size := 0
	for _, chunk := range chunks {
		size += len(chunk)
	}
	whole := bytes.NewBuffer(make([]byte, 0, size))
	for _, chunk := range chunks {
		whole.Write(chunk)
	}
	return whole.Bytes()
}
