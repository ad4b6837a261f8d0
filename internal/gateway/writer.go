package gateway

import (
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

	mu    sync.Mutex
	begun bool
}

func (w *responseWriter) Write(p []byte) (int, error) {
	const piece = 1 << 20 // a large result is no stall
	w.mu.Lock()
	defer w.mu.Unlock()
	w.begun = true
	for chunk := range slices.Chunk(hidden.EscapeJSON(p), piece) {
		// It fails only for a writer that is not net/http's.
		_ = http.NewResponseController(w.ResponseWriter).SetWriteDeadline(time.Now().Add(stallLimit))
		if _, err := w.ResponseWriter.Write(chunk); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

// FlushError is what [http.ResponseController] calls.
func (w *responseWriter) FlushError() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return http.NewResponseController(w.ResponseWriter).Flush()
}

func (w *responseWriter) hasBegun() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.begun
}

// keepAlive writes a comment to an event stream at intervals. That also shows when the client has gone.
func (w *responseWriter) keepAlive(ctx context.Context) (stop func()) {
	return every(ctx, keepAlive, func() {
		if w.hasBegun() {
			_, _ = io.WriteString(w, ":\n\n") // a failure ends the request's context
			_ = w.FlushError()
		}
	})
}

// every calls f at intervals, until ctx is done or stop is called. After stop, f is not running.
func every(ctx context.Context, interval time.Duration, f func()) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := rescue.Go(func() error {
		for ticks := time.Tick(interval); ; {
			select {
			case <-ticks:
				f()
			case <-ctx.Done():
				return nil
			}
		}
	})
	return func() {
		cancel()
		rescue.Resume(<-done)
	}
}
