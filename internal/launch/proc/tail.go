package proc

import "sync"

// A tail keeps the last bytes written to it.
type tail struct {
	mu   sync.Mutex
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 32 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if len(t.data) > 2*keep {
		t.data = append(t.data[:0], t.data[len(t.data)-keep:]...)
		t.cut = true
	}
	return len(p), nil
}

func (t *tail) read() (string, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data), t.cut
}
