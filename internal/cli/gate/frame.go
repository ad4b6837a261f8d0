package gate

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/state"
)

// SocketEnv is the environment variable in which exec names its socket.
const SocketEnv = "MCPCTL_EXEC_SOCKET"

// Each connection to the socket carries one request, and then any lines that a person types.
// It is answered by replies up to a final one. A caller that leaves early closes its half.

// endOfTyping is the line that stands for the end of a terminal's input.
const endOfTyping = "\x04"

type operation string

const (
	opTool  operation = "tool"
	opList  operation = "list"
	opCheck operation = "check"
	opCall  operation = "call"
)

// A request has the arguments as its body.
type request struct {
	Version      string // of mcpctl, since the two need not be the same program
	Operation    operation
	Server, Tool string
	Terms        Terms

	Forms       [][]byte
	Roots       []string
	HasTerminal bool
}

// Terms are what a command inside exec would have run under by itself.
type Terms struct {
	AllowMutation   bool
	AllowMutationOf []string
	Offline, Reveal bool
	Recheck         int64 // a [time.Duration]
	// Settings choose the files, by flag, and Env has the environment. Exec cannot change either for one call.
	Settings, Env map[string]string
}

func (t Terms) narrowing() mcpclient.Narrowing {
	return mcpclient.Narrowing{
		AllowMutation: t.AllowMutation, AllowMutationOf: t.AllowMutationOf,
		Offline: t.Offline, Reveal: t.Reveal, Recheck: time.Duration(t.Recheck),
	}
}

// A reply that is final has the result of a call as its body.
type reply struct {
	// Until the final one, each has a text for a terminal, or a warning about the server.
	Prompt, Warning string

	Final             bool
	Status            mcpclient.Status
	Error             string
	IsError, Redacted bool
	Tools             []tool `json:",omitzero"`
}

// A tool keeps the bytes of its definition.
type tool struct {
	Name       string
	Definition []byte
	Policy     state.Policy
}

// writeFrame sends two lengths, a head in JSON, and a body as it is.
func writeFrame[Head request | reply](w io.Writer, head Head, body []byte) error {
	text, err := json.Marshal(head, exact.Lenient)
	if err != nil {
		return err
	}
	lengths := binary.BigEndian.AppendUint32(nil, uint32(len(text)))
	lengths = binary.BigEndian.AppendUint32(lengths, uint32(len(body)))
	buffers := net.Buffers{lengths, text, body}
	_, err = buffers.WriteTo(w)
	return err
}

func readFrame[Head request | reply](r *bufio.Reader) (head Head, body []byte, err error) {
	const largest = 1 << 30
	var lengths [2]uint32
	if err := binary.Read(r, binary.BigEndian, &lengths); err != nil {
		return head, nil, err
	}
	size := uint64(lengths[0]) + uint64(lengths[1])
	if size > largest {
		return head, nil, fmt.Errorf("a message of %d bytes is not from mcpctl", size)
	}
	// It grows as it arrives, so a length alone costs nothing.
	frame, err := io.ReadAll(io.LimitReader(r, int64(size)))
	if uint64(len(frame)) < size {
		return head, nil, cmp.Or(err, io.ErrUnexpectedEOF)
	}
	err = json.Unmarshal(frame[:lengths[0]], &head, exact.Lenient)
	return head, frame[lengths[0]:], err
}
