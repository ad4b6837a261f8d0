package proxy

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"
	"net/http"
	"strings"
)

// The parts of a frame's first two bytes, from RFC 6455, section 5.2.
const (
	frameFinal     = 0x80
	frameExtension = 0x70
	frameOpcode    = 0x0f
	frameControl   = 0x08
	frameMasked    = 0x80

	longestShort = 125 // and the longest control frame
	lengthIn16   = 126
	lengthIn64   = 127
)

func redactWebSocket(reply *http.Response, r *redactor) error {
	conn, ok := reply.Body.(io.ReadWriteCloser)
	if !ok || !strings.EqualFold(reply.Header.Get("Upgrade"), "websocket") {
		return errOpaque
	}
	reply.Body = &redactedSocket{
		WriteCloser: conn, frames: bufio.NewReader(conn), sieve: sieve{redactor: r}, piece: make([]byte, 32<<10),
	}
	return nil
}

// A redactedSocket is a WebSocket whose messages from the host are without secrets. They are cut into
// new fragments, because a secret may span two frames, and its placeholder may have another length.
type redactedSocket struct {
	io.WriteCloser
	frames *bufio.Reader
	sieve  sieve

	opcode byte   // of the next fragment that is sent: a message's own for its first, then 0
	final  bool   // whether the current frame ends its message
	left   uint64 // of the current frame

	piece, buffer, ready []byte
}

func (s *redactedSocket) Read(p []byte) (int, error) {
	for len(s.ready) == 0 {
		if err := s.advance(); err != nil {
			return 0, err
		}
	}
	n := copy(p, s.ready)
	s.ready = s.ready[n:]
	return n, nil
}

// advance reads a control frame, or a piece of a message.
func (s *redactedSocket) advance() error {
	if s.left == 0 {
		first, length, err := readFrameHeader(s.frames)
		if err != nil {
			return err
		}
		if first&frameControl != 0 {
			return s.passControl(first, length)
		}
		if opcode := first & frameOpcode; opcode != 0 {
			s.opcode = opcode
		}
		s.final, s.left = first&frameFinal != 0, length
	}
	piece := s.piece[:min(s.left, uint64(len(s.piece)))]
	if _, err := io.ReadFull(s.frames, piece); err != nil {
		return err
	}
	s.left -= uint64(len(piece))
	first, last := s.opcode, s.final && s.left == 0
	if last {
		first |= frameFinal
	}
	s.send(first, s.sieve.pass(piece, last))
	s.opcode = 0
	return nil
}

func (s *redactedSocket) passControl(first byte, length uint64) error {
	if length > longestShort {
		return errOpaque
	}
	if _, err := io.ReadFull(s.frames, s.piece[:length]); err != nil {
		return err
	}
	payload := s.sieve.whole(s.piece[:length])
	s.send(first, payload[:min(len(payload), longestShort)])
	return nil
}

func (s *redactedSocket) send(first byte, payload []byte) {
	s.buffer = appendFrame(s.buffer[:0], first, payload)
	s.ready = s.buffer
}

func readFrameHeader(r io.Reader) (first byte, length uint64, err error) {
	var head [2]byte
	if _, err := io.ReadFull(r, head[:]); err != nil {
		return 0, 0, err
	}
	// No extension was offered, and a host may not mask.
	if head[0]&frameExtension != 0 || head[1]&frameMasked != 0 {
		return 0, 0, errOpaque
	}
	var long [8]byte
	switch head[1] {
	case lengthIn16:
		_, err = io.ReadFull(r, long[6:])
	case lengthIn64:
		_, err = io.ReadFull(r, long[:])
	default:
		long[7] = head[1]
	}
	return head[0], binary.BigEndian.Uint64(long[:]), err
}

func appendFrame(out []byte, first byte, payload []byte) []byte {
	switch n := len(payload); {
	case n <= longestShort:
		out = append(out, first, byte(n))
	case n <= math.MaxUint16:
		out = binary.BigEndian.AppendUint16(append(out, first, lengthIn16), uint16(n))
	default:
		out = binary.BigEndian.AppendUint64(append(out, first, lengthIn64), uint64(n))
	}
	return append(out, payload...)
}
