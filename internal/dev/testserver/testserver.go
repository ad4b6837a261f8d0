// Package testserver is an MCP server for tests. A file says what it advertises
// and how it misbehaves, and it records what it receives. It shares no protocol
// code with the client under test.
package testserver

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// A Script is the content of the file, which is read again whenever it changes.
// In it, @NAME@ stands for the value of that environment variable.
type Script struct {
	Protocol     string          `json:"protocol"`   // the only revision that it speaks; 2025-11-25 by default
	Initialize   json.RawMessage `json:"initialize"` // replaces the whole handshake result
	Info         json.RawMessage `json:"info"`
	Instructions json.RawMessage `json:"instructions"`

	Tools             []json.RawMessage `json:"tools"`
	ToolsFile         string            `json:"tools_file"` // a JSON array on one line, sent unread
	Prompts           []json.RawMessage `json:"prompts"`
	Resources         []json.RawMessage `json:"resources"`
	ResourceTemplates []json.RawMessage `json:"resourceTemplates"`
	PageSize          int               `json:"page_size"`

	// Results are canned, by tool. See [Server.call] for the tools that act.
	Results map[string]json.RawMessage `json:"results"`
	// Questions has, by tool or prompt, the rounds of requests for input that come before its result.
	Questions map[string][]map[string]json.RawMessage `json:"questions"`
	// After replaces the tools once that many calls have been answered.
	After struct {
		Calls    int               `json:"calls"`
		Tools    []json.RawMessage `json:"tools"`
		Announce bool              `json:"announce"`
	} `json:"after"`

	Faults []string `json:"faults"`
	Token  string   `json:"token"`  // that HTTP requests must bear
	Target string   `json:"target"` // of the faults that point elsewhere
	Quiet  bool     `json:"quiet"`  // record nothing
}

const stateless = "2026-07-28"

// A Server plays one script. It appends what it receives to the script's path plus ".log".
type Server struct {
	path string
	born time.Time

	mu          sync.Mutex
	text        string // of the file, as current was read from it
	current     *Script
	calls       int
	pages       int         // that have been listed
	hasAllTools atomic.Bool // with the fault "late"
	saving      sync.WaitGroup
	replies     chan []byte // from the client, to our own requests

	keptRoots atomic.Value // the last answer to a request under "keep-roots"
}

// New returns a server for the script at path.
func New(path string) *Server {
	return &Server{path: path, born: time.Now(), replies: make(chan []byte, 1)}
}

// script returns the file as it is now. An empty one is being written, and a quiet one is not read again.
func (s *Server) script() *Script {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current != nil && s.current.Quiet {
		return s.current
	}
	text, err := os.ReadFile(s.path)
	if s.current != nil && (string(text) == s.text || len(text) == 0) {
		return s.current
	}
	s.text = string(text)
	s.current = new(Script)
	text = regexp.MustCompile(`@[A-Z_]+@`).ReplaceAllFunc(text, func(name []byte) []byte {
		quoted, _ := json.Marshal(os.Getenv(string(bytes.Trim(name, "@"))))
		return quoted[1 : len(quoted)-1]
	})
	err = cmp.Or(err, json.Unmarshal(text, s.current))
	if err != nil {
		panic(err)
	}
	return s.current
}

func (s *Server) has(fault string) bool { return slices.Contains(s.script().Faults, fault) }

func (s *Server) record(format string, args ...any) {
	if s.script().Quiet {
		return
	}
	if log, err := os.OpenFile(s.path+".log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err == nil {
		fmt.Fprintf(log, format+"\n", args...)
		_ = log.Close()
	}
}

type message struct {
	text   []byte
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		Name            string          `json:"name"`
		Arguments       json.RawMessage `json:"arguments"`
		URI             string          `json:"uri"`
		InputResponses  json.RawMessage `json:"inputResponses"`
		RequestState    string          `json:"requestState"`
		Cursor          *string         `json:"cursor"`
		ProtocolVersion string          `json:"protocolVersion"`
		ClientInfo      json.RawMessage `json:"clientInfo"`
		Capabilities    json.RawMessage `json:"capabilities"`
		Meta            struct {
			ProgressToken json.RawMessage `json:"progressToken"`
			Capabilities  json.RawMessage `json:"io.modelcontextprotocol/clientCapabilities"`
			Version       string          `json:"io.modelcontextprotocol/protocolVersion"`
		} `json:"_meta"`
	} `json:"params"`
}

func (m *message) UnmarshalJSON(text []byte) error {
	type plain message
	m.text = bytes.Clone(text)
	return json.Unmarshal(text, (*plain)(m))
}

// A peer is the way back to the client.
type peer struct {
	send func(parts ...[]byte) // one message
	drop func()                // breaks the connection
}

func (s *Server) reply(p peer, m *message, member string, value ...[]byte) {
	id := m.ID
	if s.has("wrong-id") && m.Method == "tools/list" {
		id = []byte("987654")
	}
	parts := [][]byte{[]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"` + member + `":`)}
	parts = append(parts, value...)
	parts = append(parts, []byte("}"))
	p.send(parts...)
	if s.has("repeat-id") {
		p.send([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":{"tools":[],"content":[]}}`))
	}
}

func (s *Server) refuse(p peer, m *message, code int, text string) {
	s.reply(p, m, "error", fmt.Appendf(nil, `{"code":%d,"message":%s}`, code, quote(text)))
}

func quote(text string) []byte {
	quoted, _ := json.Marshal(text)
	return quoted
}

// oneLine removes white space and nothing else, not even what makes the JSON malformed.
func oneLine(text []byte) []byte {
	var b bytes.Buffer
	_ = json.Compact(&b, text)
	return b.Bytes()
}

const toolsChanged = `{"jsonrpc":"2.0","method":"notifications/tools/list_changed"}`

func (s *Server) handle(m *message, p peer) {
	script := s.script()
	switch m.Method {
	case "":
		s.takeReply(m)
		return
	case "tools/call", "prompts/get":
		s.record("%s %s %s", m.Method, m.Params.Name, m.Params.Arguments)
	case "resources/read":
		s.record("resources/read %s", m.Params.URI)
	case "initialize":
		s.record("initialize %s %s %s", m.Params.ProtocolVersion, m.Params.ClientInfo, m.Params.Capabilities)
	default:
		s.record("%s", m.Method)
	}
	isStateless := script.Protocol == stateless
	switch {
	case s.has("keep-roots") && slices.Contains(promptsForRoots, m.Method):
		p.send([]byte(`{"jsonrpc":"2.0","method":"roots/list","id":` + keptRootsID + `}`))
	case s.has("keep-roots") && m.Params.Name == "kept-roots":
		s.finish(m, p, fmt.Sprint(s.keptRoots.Load()))
	case m.ID == nil, m.Method == "subscriptions/listen":
		// These have no answer.
	case s.has("silent"), m.Method == "server/discover" && s.has("ignore-discover"):
		// These are denied theirs.
	case m.Method == "server/discover" && s.has("exit-on-discover"):
		p.drop()
	case m.Method == "server/discover" && isStateless, m.Method == "initialize" && !isStateless:
		s.reply(p, m, "result", s.greeting(script))
	case isStateless && m.Params.Meta.Version != stateless:
		s.refuse(p, m, -32600, "no protocol version in _meta")
	case script.Questions[m.Params.Name] != nil:
		s.interview(m, p)
	case m.Method == "tools/call":
		s.call(m, p)
	case m.Method == "prompts/get":
		s.finish(m, p, fmt.Sprintf("%s %s", m.Params.Name, m.Params.Arguments))
	case m.Method == "resources/read":
		s.read(m, p)
	case m.Method == "tools/list":
		s.listTools(m, p)
	case m.Method == "prompts/list":
		s.list(m, p, "prompts", script.Prompts)
	case m.Method == "resources/list":
		s.list(m, p, "resources", script.Resources)
	case m.Method == "resources/templates/list" && script.ResourceTemplates != nil:
		s.list(m, p, "resourceTemplates", script.ResourceTemplates)
	default:
		s.refuse(p, m, -32601, "no such method")
	}
}

func (s *Server) greeting(script *Script) []byte {
	if script.Initialize != nil {
		return oneLine(script.Initialize)
	}
	capabilities := `"tools":{"listChanged":true}`
	if script.Prompts != nil {
		capabilities += `,"prompts":{}`
	}
	if script.Resources != nil || script.ResourceTemplates != nil {
		capabilities += `,"resources":{}`
	}
	info := cmp.Or(string(oneLine(script.Info)), `{"name":"testserver","version":"1"}`)
	head := fmt.Sprintf(`"protocolVersion":%q,"serverInfo":%s`, cmp.Or(script.Protocol, "2025-11-25"), info)
	if script.Protocol == stateless {
		head = fmt.Sprintf(`"resultType":"complete","supportedVersions":[%q],`+
			`"_meta":{"io.modelcontextprotocol/serverInfo":%s}`, stateless, info)
	}
	if script.Instructions != nil {
		head += `,"instructions":` + string(script.Instructions)
	}
	return fmt.Appendf(nil, `{%s,"capabilities":{%s}}`, head, capabilities)
}
