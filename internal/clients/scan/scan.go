// Package scan tells, for each server in a client's file, whether it is reached through the gate. It starts nothing.
package scan

import (
	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/state"
)

// A Status says how a server stands to the gate.
type Status string

// The statuses.
const (
	Gated     Status = "gated"     // the entry is mcpctl serve
	Direct    Status = "direct"    // it is declared, and reached around the gate
	Unmanaged Status = "unmanaged" // mcpctl knows nothing of it
)

// A Project is what entries are compared with.
type Project struct {
	Config *state.Config // nil if there is none
	// ConfigFlag and LockFlag are --config and --lock as they were given, or empty.
	ConfigFlag, LockFlag string
	Env                  environ.Env
	// GatewayURL is where the project's gateway listens, if clients do not start it.
	GatewayURL string
}

// A Server is one entry of a client's file. Its texts hold no secret, and are not escaped.
type Server struct {
	File     string `json:"file"`
	Name     string `json:"name"`
	Status   Status `json:"status"`
	Line     int    `json:"line"`
	Project  string `json:"project,omitempty"` // the folder that it is for, in a file that has a part for each
	Disabled bool   `json:"disabled,omitzero"`
	Declared string `json:"declared,omitempty"` // the address of the server that a direct entry launches
	Reason   string `json:"reason,omitempty"`
	// Secrets has the place of each literal secret, such as "env.TOKEN".
	Secrets []string `json:"secrets,omitempty"`
}

// A Failure is a file that cannot be read, and so may hold any server.
type Failure struct {
	File    string `json:"file"`
	Message string `json:"message"`
}

// A Result is what some files hold.
type Result struct {
	Servers []Server  `json:"servers"`
	Errors  []Failure `json:"errors,omitempty"`
}

// Files judges every entry of the files. One that cannot be read hides no other.
func (p Project) Files(files []string) Result {
	var result Result
	for _, path := range files {
		file, err := clientfile.Read(path)
		if err != nil {
			result.Errors = append(result.Errors, Failure{path, err.Error()})
			continue
		}
		for _, v := range p.judgeAll(file) {
			result.Servers = append(result.Servers, v.Server)
		}
	}
	return result
}
