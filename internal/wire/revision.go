// Package wire holds the facts of MCP over HTTP that both the client and the gateway need:
// its revisions, its headers, and where a request may go.
package wire

// Stateless is the first revision of MCP that has no sessions and no initialize.
// Revisions are dates, so they compare as text.
const Stateless = "2026-07-28"

// Revisions returns the revisions of MCP that mcpctl speaks, newest first.
func Revisions() []string {
	return []string{Stateless, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}
}
