package proxy

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
)

// Each line is sent only when the one before has come back, so any buffering would hang.
func TestStreamsAreNotDelayed(t *testing.T) {
	eachVersion(t, func(t *testing.T, http2 bool) {
		w := newWorld(t, "api.example.com")
		w.serve(func(rw http.ResponseWriter, r *http.Request) {
			rw.(http.Flusher).Flush()
			lines := bufio.NewScanner(r.Body)
			for lines.Scan() {
				fmt.Fprintln(rw, lines.Text(), value)
				rw.(http.Flusher).Flush()
			}
		})
		upload, send := io.Pipe()
		defer send.Close()
		reply, err := w.client(http2).Do(w.request(http.MethodPost, api, upload))
		check(t, err)
		defer reply.Body.Close()
		lines := bufio.NewReader(reply.Body)
		for i := range 3 {
			fmt.Fprintln(send, i)
			if got, err := lines.ReadString('\n'); got != fmt.Sprintln(i, placeholder) {
				t.Fatalf("got %q, %v", got, err)
			}
		}
	})
}

func readFrame(r io.Reader) (first byte, payload []byte, err error) {
	first, length, err := readFrameHeader(r)
	if err != nil {
		return 0, nil, err
	}
	payload = make([]byte, length)
	_, err = io.ReadFull(r, payload)
	return first, payload, err
}

func TestWebSocket(t *testing.T) {
	const text, ping = 0x1, 0x9
	long := strings.Repeat("x", 70_000)
	w := newWorld(t, "api.example.com")
	w.serve(func(rw http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+value || r.Header.Get("Sec-WebSocket-Extensions") != "" {
			t.Errorf("the host got %v", r.Header)
		}
		conn, buffered, _ := http.NewResponseController(rw).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		said, _ := buffered.ReadBytes('\n')
		frames := appendFrame(nil, text, append(said, value[:9]...))
		frames = appendFrame(frames, frameFinal|ping, []byte(value))
		frames = appendFrame(frames, frameFinal, []byte(value[9:]+long))
		_, _ = conn.Write(appendFrame(frames, frameFinal|text, []byte(value[:9])))
	})
	r := w.request(http.MethodGet, api, nil)
	r.Header.Set("Connection", "Upgrade")
	r.Header.Set("Upgrade", "websocket")
	r.Header.Set("Sec-WebSocket-Extensions", "permessage-deflate")
	reply, err := w.client(true).Do(r)
	check(t, err)
	defer reply.Body.Close()
	fmt.Fprintln(reply.Body.(io.Writer), "hello")

	var messages []string
	var message []byte
	for len(messages) < 3 {
		first, payload, err := readFrame(reply.Body)
		check(t, err)
		if first&frameControl != 0 {
			messages = append(messages, string(payload))
			continue
		}
		if opens := first&frameOpcode == text; opens != (message == nil) {
			t.Fatalf("a frame starts with %#x after %d bytes of its message", first, len(message))
		}
		message = append(message, payload...)
		if first&frameFinal != 0 {
			messages, message = append(messages, string(message)), nil
		}
	}
	for i, want := range []string{placeholder, "hello\n" + placeholder + long, value[:9]} {
		if messages[i] != want {
			t.Errorf("message %d is %.60q, want %.60q", i, messages[i], want)
		}
	}
}

func TestPiecesAreRedactedLikeTheWhole(t *testing.T) {
	testdraw.Check(t, 1000, func(t *rapid.T) {
		word := rapid.StringMatching(`[ab]{1,5}`)
		r := newRedactor([]replacement{{word.Draw(t, "first"), "1"}, {word.Draw(t, "second"), "22"}})
		pieces := rapid.SliceOf(rapid.StringMatching(`[abc ]{0,6}`)).Draw(t, "pieces")
		s := sieve{redactor: r}
		var got []byte
		for _, piece := range pieces {
			got = append(got, s.pass([]byte(piece), false)...)
			if len(s.held) >= len(r.from[0]) || strings.HasSuffix(piece, " ") && len(s.held) > 0 {
				t.Fatalf("%q is held back", s.held)
			}
		}
		got = append(got, s.pass(nil, true)...)
		model := strings.NewReplacer(
			string(r.from[0]), string(r.to[0]), string(r.from[len(r.from)-1]), string(r.to[len(r.to)-1]))
		if want := model.Replace(strings.Join(pieces, "")); string(got) != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func BenchmarkRequest(b *testing.B) {
	w := newWorld(b, "*.example.com")
	w.serve(func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprint(rw, `{"ok":true}`) })
	for _, route := range []struct {
		name, url string
		client    *http.Client
	}{
		{"direct", w.direct.URL, w.direct.Client()},
		{"relayed", "https://other.example.com/", w.client(true)},
		{"with a secret", api, w.client(true)},
	} {
		for _, fresh := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/new connection=%v", route.name, fresh), func(b *testing.B) {
				for b.Loop() {
					w.do(route.client, w.request(http.MethodGet, route.url, nil))
					if fresh {
						route.client.CloseIdleConnections()
					}
				}
			})
		}
	}
}

// BenchmarkStream reports the largest heap that it sees, which includes both peers.
func BenchmarkStream(b *testing.B) {
	const pieces = 100
	piece := bytes.Repeat([]byte("0123456789abcde\n"), 1<<16)
	w := newWorld(b, "api.example.com")
	w.serve(func(rw http.ResponseWriter, _ *http.Request) {
		for range pieces {
			_, _ = rw.Write(piece)
		}
	})
	client := w.client(true)
	b.SetBytes(int64(pieces * len(piece)))
	var peak uint64
	for b.Loop() {
		reply, err := client.Do(w.request(http.MethodGet, api, nil))
		check(b, err)
		for range pieces {
			_, err := io.CopyN(io.Discard, reply.Body, int64(len(piece)))
			check(b, err)
			var stats runtime.MemStats
			runtime.ReadMemStats(&stats)
			peak = max(peak, stats.HeapAlloc)
		}
		check(b, reply.Body.Close())
	}
	b.ReportMetric(float64(peak)/(1<<20), "peak-heap-MB")
}

// A server that can make a host send text of its choice must not be able to guess the value byte by byte.
func TestWhatIsHeldBackTellsNothingOfTheValue(t *testing.T) {
	r := newRedactor(spellings(Secret{Value: "ghp_Real0123456789abcdef", Placeholder: "ghp_Fake9876543210fedcba"}))
	held := func(piece string) int {
		s := sieve{redactor: r}
		return len(piece) - len(s.pass([]byte(piece), false))
	}
	for right, wrong := range map[string]string{" ghp_R": " ghp_S", " ghp_Real01": " ghp_Real02"} {
		if held(right) != held(wrong) {
			t.Errorf("%d bytes of %q are held back, but %d of %q", held(right), right, held(wrong), wrong)
		}
	}
	for _, piece := range []string{"ghp_Real\n", `{"a":"ghp_Real"}`, "other words"} {
		if held(piece) > 0 {
			t.Errorf("%q is delayed", piece)
		}
	}
}
