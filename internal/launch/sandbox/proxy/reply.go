package proxy

import (
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"
)

var errOpaque = errors.New("the reply cannot be searched")

// redactReply makes reply free of secrets, or returns an error if it cannot be read.
func redactReply(reply *http.Response, r *redactor) error {
	if isDisguised(reply) {
		return errOpaque
	}
	encoding := lowerField(reply.Header, "Content-Encoding")
	r.header(reply.Header)
	r.header(reply.Trailer)
	if reply.StatusCode == http.StatusSwitchingProtocols {
		return redactWebSocket(reply, r)
	}
	if reply.Request.Method == http.MethodHead || reply.StatusCode == http.StatusNotModified {
		encoding = "" // it is that of a body that is not sent
	}

	body := &redactedBody{reply: reply, raw: reply.Body, sieve: sieve{redactor: r}}
	switch encoding {
	case "", "identity":
		body.text = reply.Body
	case "gzip", "x-gzip":
		body.decode = func(raw io.Reader) (io.Reader, error) { return gzip.NewReader(raw) }
	case "deflate":
		body.decode = func(raw io.Reader) (io.Reader, error) { return zlib.NewReader(raw) }
	default:
		return errOpaque
	}
	if body.decode != nil || !r.keepsLength() {
		reply.Header.Del("Content-Encoding")
		reply.Header.Del("Content-Length")
		reply.ContentLength = -1
	}
	reply.Body = body
	return nil
}

// isDisguised reports whether the body is only a part of a text, or has an encoding beneath that of HTTP.
func isDisguised(reply *http.Response) bool {
	kind := lowerField(reply.Header, "Content-Type")
	ofBytes := strings.Contains(lowerField(reply.Header, "Content-Range"), "bytes") ||
		strings.Contains(kind, "multipart/byteranges")
	if reply.StatusCode == http.StatusPartialContent && ofBytes {
		return true
	}
	for _, name := range []string{"Grpc-Encoding", "Connect-Content-Encoding"} {
		if encoding := lowerField(reply.Header, name); encoding != "" && encoding != "identity" {
			return true
		}
	}
	return strings.Contains(kind, "utf-16") || strings.Contains(kind, "utf-32")
}

// lowerField returns all the values of a field as one, in lower case.
func lowerField(header http.Header, name string) string {
	return strings.ToLower(strings.Join(header.Values(name), ","))
}

// A redactedBody is the body of a reply, decompressed and without secrets.
type redactedBody struct {
	reply *http.Response
	raw   io.ReadCloser
	// decode makes text at the first read. Doing so sooner would hold up the headers of a stream.
	decode func(io.Reader) (io.Reader, error)
	text   io.Reader

	sieve sieve
	ready []byte
	err   error
}

func (b *redactedBody) Read(p []byte) (int, error) {
	if b.text == nil && b.err == nil {
		b.text, b.err = b.decode(b.raw)
	}
	for len(b.ready) == 0 && b.err == nil && len(p) > 0 {
		var n int
		n, b.err = b.text.Read(p)
		// If the body is cut short, what was held back may be most of a secret, and stays here.
		b.ready = b.sieve.pass(p[:n], errors.Is(b.err, io.EOF))
	}
	n := copy(p, b.ready)
	b.ready = b.ready[n:]
	if len(b.ready) > 0 {
		return n, nil
	}
	return n, b.err
}

// Close also redacts the trailers, which are complete only now, and which a ReverseProxy sends next.
func (b *redactedBody) Close() error {
	if errors.Is(b.err, io.EOF) {
		_, _ = b.raw.Read(make([]byte, 1)) // zlib stops at its own end, just short of the body's
	}
	err := b.raw.Close()
	b.sieve.header(b.reply.Trailer)
	return err
}
