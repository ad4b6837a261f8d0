// Package sandbox confines a server to the files and hosts that it was granted, and keeps its
// credentials from it. It needs Linux 6.2 on amd64 or arm64, but no root, namespace or daemon.
//
// Call [Confine] for each start, and run the command that it returns. If any step of confinement
// fails, the server is not executed. The parts are these:
//
//   - grant works out the files, which Landlock enforces;
//   - filter is the seccomp policy, which refuses some system calls and holds others;
//   - supervisor carries out the calls that are held, such as connect and chmod;
//   - proxy is where every connection leads, and swaps placeholders for secrets;
//   - stage applies all this to a new process, and sees that its descendants end with it.
//
// A server can still learn that a path exists, and its size and times, and can watch a folder for
// names. Nothing limits its memory, processor time or disk space. It can send whatever it can
// read to a host that it may reach, and use a credential there as it likes. A host that repeats a
// credential cut short or encoded anew gives it away. Without a credential, only the opening of a
// connection is checked for the host's name, so other sites at the same address may be within reach.
//
// On arm64, a call that the filter holds fails with EINTR if a signal comes before the supervisor
// has taken it, and the server's handler for that signal does not ask for calls to be restarted.
package sandbox

import (
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/proxy"
	"github.com/mcpctl/mcpctl/internal/launch/sandbox/stage"
	"github.com/mcpctl/mcpctl/internal/wire/hosts"
)

// A Spec says what a server may use beyond what its program needs in order to run.
type Spec struct {
	// Read and Write are absolute paths of existing files or folders. Write includes reading.
	// Neither may lead through a link in the project, or through one that leaves a granted folder.
	Read, Write []string
	// Make are those of Read and Write that are made as folders if they are missing. No folder above one is made.
	Make []string
	// Projects are folders such as the configuration's. A branch decides what is in the checkout around
	// each, so no file there may widen the sandbox. The command's Dir is one, even if it is not listed.
	Projects []string
	// Home is the server's own HOME, which is made if need be and kept between runs.
	Home string
	// Forbidden are mcpctl's own folders, which need not exist. It is an error
	// for Read or Write to contain one or to lie in one. Home and Code may.
	Forbidden []string
	// Code is more that running needs, to read and execute.
	Code []string
	// Own are folders of mcpctl's that may be written, as Home may.
	Own []string

	// Hosts are all that the server may connect to. The hosts of a secret are not implied.
	Hosts   []hosts.Pattern
	Secrets []Secret
	// Blocked, if not nil, is called once for each host, port and reason that was refused.
	// It may be called from any goroutine, but not after cleanup has returned.
	Blocked func(Block)
}

type (
	// A Secret is a value that the server knows only by its [Placeholder].
	Secret = proxy.Secret
	// A Block is something that the server was refused on the network.
	Block = proxy.Block
)

// NotStarted begins what a confined command writes to stderr if it never came to execute the server.
const NotStarted = stage.NotStarted
