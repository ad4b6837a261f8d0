package gate

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"net"
	"slices"
	"testing"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/version"
	"github.com/mcpctl/mcpctl/mcpclient"
)

// A recording is a connection whose peer has sent all that it will.
type recording struct {
	net.Conn
	sent     io.Reader
	received bytes.Buffer
}

func (r *recording) Read(p []byte) (int, error)  { return r.sent.Read(p) }
func (r *recording) Write(p []byte) (int, error) { return r.received.Write(p) }

// frameOf returns a frame with any text for its head, less some bytes at its end.
func frameOf(head, body string, cut uint16) []byte {
	frame := binary.BigEndian.AppendUint32(nil, uint32(len(head)))
	frame = append(binary.BigEndian.AppendUint32(frame, uint32(len(body))), head+body...)
	return frame[:max(0, len(frame)-int(cut))]
}

// A frame that is cut short gets nothing. Any other request gets at most one reply, and no server is there to succeed.
func FuzzARequest(f *testing.F) {
	f.Setenv("PATH", f.TempDir())
	client, err := mcpclient.Open("../../../mcpclient/testdata/mcpctl.lock.json", nil)
	if err != nil {
		f.Fatal(err)
	}
	defer client.Close()
	host := &Host{Own: Own{Client: client}, Credentials: func(string) []string { return []string{"TOKEN"} }}

	const arguments = `{"name": "a"}`
	for _, op := range []operation{opTool, opList, opCheck, opCall} {
		seed := `{"Version": "` + version.String() + `", "Operation": "` + string(op) + `", "Server": "demo", ` +
			`"Tool": "greet", "Terms": {"Recheck": 1, "Env": {"A": "b"}}, "Forms": ["e30="], "HasTerminal": true}`
		for _, head := range testdraw.Mutants(seed, 60) {
			f.Add(head, arguments, uint16(0))
		}
		for cut := range uint16(20) {
			f.Add(seed, arguments, 10*cut)
		}
	}
	f.Fuzz(func(t *testing.T, head, body string, cut uint16) {
		frame := frameOf(head, body, cut)
		end, _ := net.Pipe()
		conn := &recording{Conn: end, sent: bytes.NewReader(frame)}

		if err := host.answer(t.Context(), conn); err != nil {
			if conn.received.Len() > 0 {
				t.Errorf("%v, after %q", err, &conn.received)
			}
			return
		}
		replies := bufio.NewReader(&conn.received)
		got, _, err := readFrame[reply](replies)
		if cut > 0 || err != nil || !got.Final || replies.Buffered() > 0 {
			t.Fatalf("got %+v, %v", got, err)
		}
		r, _, _ := readFrame[request](bufio.NewReader(bytes.NewReader(frame)))
		isKnown := slices.Contains([]operation{opTool, opList, opCheck, opCall}, r.Operation)
		switch {
		case got.Status == mcpclient.StatusOK && r.Operation != opTool && r.Operation != opCheck:
			t.Errorf("%s has succeeded", head)
		case got.Status != mcpclient.StatusError && !isKnown:
			t.Errorf("%s has reached the gate: %s", head, got.Error)
		}
	})
}
