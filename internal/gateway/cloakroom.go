package gateway

import (
	"bytes"
	"context"
	"strconv"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpctl/mcpctl/internal/exact"
)

// A cloakroom keeps each result while the SDK carries a number in its place. The SDK would read all of it again
// through encoding/json, which takes longer than all else that is done to a large one.
type cloakroom struct {
	mu      sync.Mutex
	last    int64
	results map[string][]byte // by their numbers
}

// checkIn is the outermost middleware.
func (c *cloakroom) checkIn(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		raw, isOurs := result.(*rawResult)
		if !isOurs {
			return result, err
		}
		text := raw.text
		if bytes.IndexByte(text, '\n') >= 0 || bytes.IndexByte(text, '\r') >= 0 {
			text = exact.Unindent(text) // it came over HTTP, or from the lock
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		c.last++
		number := strconv.FormatInt(c.last, 10)
		c.results[number] = text
		return &rawResult{text: []byte(number)}, err
	}
}

// checkOut returns, on one line, the result that the SDK has encoded as text. Its own are objects, and so no number.
func (c *cloakroom) checkOut(text []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	result, isKept := c.results[string(text)]
	if !isKept {
		return text
	}
	delete(c.results, string(text))
	return result
}
