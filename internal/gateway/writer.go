package gateway

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcpctl/mcpctl/internal/rescue"
	"github.com/mcpctl/mcpctl/internal/text/hidden"
)

// stallLimit is how long a client may take to accept one write. The stream of one that has stopped reading then ends.
const stallLimit = 30 * time.Second

// A responseWriter escapes hidden characters, and gives each write [stallLimit] however long the stream lasts.
// Each write must be a whole message, as the SDK's are.
type responseWriter struct {
	http.ResponseWriter

	mu       sync.Mutex
	begun    bool
	answered bool // the last message was a result
}

func (w *responseWriter) Write(p []byte) (int, error) {
	const piece = 1 << 20 // a large result is no stall
	w.mu.Lock()
	defer w.mu.Unlock()
	w.begun = true
	w.answered = isResult(p)
	for chunk := range slices.Chunk(hidden.EscapeJSON(p), piece) {
		// It fails only for a writer that is not net/http's.
		_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(stallLimit))
		if _, err := w.ResponseWriter.Write(chunk); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// isResult looks only at the start of an event, and so may overlook a result.
func isResult(event []byte) bool {
	start := event[:min(len(event), 100)]
	return bytes.Contains(start, []byte(`,"result":`)) && !bytes.Contains(start, []byte(`"method":`))
}

// FlushError is what [http.ResponseController] calls.
// A result ends its stream, so it waits to go out in one packet with that end.
func (w *responseWriter) FlushError() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.answered {
		return nil
	}
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *responseWriter) hasBegun() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.begun
}

// keepAlive writes a comment to an event stream at intervals. That also shows when the client has gone.
func (w *responseWriter) keepAlive(ctx context.Context) (stop func()) {
	return rescue.Every(ctx, keepAlive, func(context.Context) {
		if w.hasBegun() {
			_, _ = io.WriteString(w, ":\n\n") // a failure ends the request's context
			_ = w.FlushError()
		}
	})
}
