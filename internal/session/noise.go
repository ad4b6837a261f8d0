package session

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/state"
)

const benefitOfDoubt = 100 * time.Millisecond

// sift returns the messages on a line of a child's stdout, and what else the line holds.
func sift(line []byte) (messages []jsonrpc.Message, noise []byte) {
	if whole, err := decodeAll(line); whole != nil && err == nil {
		return whole, nil
	}
	// False starts may read the same text again and again.
	for budget := 2*len(line) + 1<<20; budget > 0; {
		start := bytes.IndexAny(line, "{[")
		if start < 0 {
			break
		}
		noise = append(noise, line[:start]...)
		line = line[start:]
		piece, read := firstPiece(line)
		line = line[len(piece):]
		budget -= read

		found, broken := decodeAll(piece)
		messages = append(messages, found...)
		if found == nil {
			noise = append(noise, piece...)
		}
		if id := answeredBy(piece, broken); id.IsValid() {
			messages = append(messages, &answer{Response: &jsonrpc.Response{ID: id, Error: broken}})
		}
	}
	noise = bytes.TrimSpace(append(noise, line...))
	if len(noise) > 0 {
		messages = withDoubt(messages)
	}
	return messages, noise
}

// firstPiece returns the JSON value that a text starts with, or else its first byte, and what that has cost in bytes.
// A broken message is one piece with all that follows, since what lies inside it may be anybody's text.
func firstPiece(text []byte) (piece []byte, cost int) {
	const overhead = 64
	value, err := jsontext.NewDecoder(bytes.NewBuffer(text), exact.Lenient).ReadValue()
	if err == nil {
		return text[:len(value)], len(value)
	}
	isFirstMember := func(name string) bool { return bytes.HasPrefix(text, []byte(`{"`+name+`"`)) }
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok || slices.ContainsFunc([]string{"jsonrpc", "id", "result", "error"}, isFirstMember) {
		return text, len(text)
	}
	return text[:1], overhead + int(syntax.ByteOffset)
}

// answeredBy returns the id of a broken response: one that repeats a member, or breaks off after its id.
func answeredBy(text []byte, broken error) jsonrpc.ID {
	if broken == nil {
		return jsonrpc.ID{}
	}
	members, _ := exact.Members(text) // as far as they can be read
	isResponse := bytes.Contains(text, []byte(`"result"`)) || bytes.Contains(text, []byte(`"error"`))
	if members["method"] != nil || !isResponse {
		return jsonrpc.ID{}
	}
	if id := exact.Shallow(text).Get("id"); id != nil {
		return decodeID(id.Raw)
	}
	return decodeID(members["id"])
}

// withDoubt drops the requests that only a client would send, which are a log of ours.
func withDoubt(messages []jsonrpc.Message) (kept []jsonrpc.Message) {
	for _, message := range messages {
		switch m := message.(type) {
		case *answer:
			m.doubtful = true
			kept = append(kept, m)
		case *jsonrpc.Request:
			asks := slices.ContainsFunc(state.Inputs(), func(input state.Input) bool { return input.Method() == m.Method })
			if !m.IsCall() || asks || m.Method == "ping" {
				kept = append(kept, m)
			}
		}
	}
	return kept
}

// A skipped keeps the last of a child's noise, for an error to show. It is safe for concurrent use.
type skipped struct {
	mu    sync.Mutex
	lines []string
}

func (s *skipped) add(line string) {
	const most = 5
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lines = append(s.lines[max(0, len(s.lines)-most+1):], line)
}

func (s *skipped) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return strings.Join(s.lines, "\n")
}
