// Package mcpclient calls the tools that a lock approves, and nothing else.
//
// [Open] a client on a lock file, or [OpenBytes] on an embedded one, and use
// [Client.Call]. Servers are started or dialled on first use and shared by
// concurrent calls; [Client.Close] ends them all. [Func] wraps one tool as a
// typed function, and [Client.ModelTools] gives the tools to show to a model.
//
// Every call goes through one gate. It is sent only if the lock allows the tool,
// its effects are available, its arguments fit the locked schema, the server's
// code matches its pins, and the live definition equals the locked one. It is
// sent at most once. [StatusOf] tells a caller what to do about an error.
//
// [Observe] reads a server's whole catalog, for a plan. It calls no tool.
package mcpclient
