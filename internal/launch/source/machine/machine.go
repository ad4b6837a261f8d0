// Package machine is what every source of code needs of the computer that it installs on:
// the cache, the user's environment, and a way to run a package manager.
package machine

import (
	"slices"

	"github.com/mcpctl/mcpctl/internal/environ"
	"github.com/mcpctl/mcpctl/internal/launch/proc"
	"github.com/mcpctl/mcpctl/state"
)

// A Machine is where one server's package is looked up and installed.
type Machine struct {
	Cache string
	// Env is the user's whole environment. Credentials names the variables in it that are the server's.
	Env         environ.Env
	Credentials []string
	Offline     bool
	// Sandbox is nil for a server that is not confined.
	Sandbox *Sandbox
	// Warn is told what a person should know. It must be set.
	Warn func(message string)
}

// Plain returns the environment without the server's credentials.
func (m Machine) Plain() environ.Env {
	return m.Env.Filter(func(name string) bool { return !slices.Contains(m.Credentials, name) })
}

// A Sandbox confines the install scripts of a confined server.
type Sandbox struct {
	// Hosts are those that a script may reach.
	Hosts []string
	// Confine returns a command that reads only read, writes only write, and has an empty home.
	Confine func(cmd proc.Command, read []string, write string) (confined proc.Command, cleanup func(), err error)
}

// A Program is what runs for a pinned package.
type Program struct {
	// Path is empty if it is the launch's own command.
	Path string
	// Script, if set, comes before Args.
	Script string
	Args   []state.Template
	// Folder holds all of the package's code, and Bin the programs that it expects on PATH.
	Folder, Bin string
	// Data is set for a package that would keep its user's data in Folder, and can be told not to.
	Data *Data
}

// Data is a file whose path a server takes from an environment variable.
type Data struct {
	Variable, Name string
	// Former is such a file that the cache of lock format 1 still has, or "".
	Former string
}
