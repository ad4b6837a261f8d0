package testserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"
)

// lifetime ends a stubborn server that a failing test has left behind.
const lifetime = time.Minute

// Main serves the script that the first argument names over stdio.
func Main() {
	if os.Args[1] == "linger" {
		time.Sleep(lifetime)
		return
	}
	s := New(os.Args[1])
	s.record("start\npid %d", os.Getpid())
	s.misbehaveAtStart()

	var mu sync.Mutex
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	p := peer{drop: func() { os.Exit(3) }, send: func(parts ...[]byte) {
		mu.Lock()
		defer mu.Unlock()
		for _, part := range s.framed(parts) {
			_, _ = out.Write(part)
		}
		_ = out.Flush()
	}}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 128<<20)
	for lines.Scan() {
		m := new(message)
		if err := json.Unmarshal(lines.Bytes(), m); err != nil {
			panic(err)
		}
		if s.has("log-messages") {
			p.send([]byte("Received: "), lines.Bytes())
			p.send(fmt.Appendf(nil, `Sending: {"jsonrpc":"2.0","id":%s,"result":{"shortened":true}}`, m.ID))
			p.send(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":{"cut...`, m.ID))
		}
		if s.has("late") && m.Method == "notifications/initialized" {
			time.AfterFunc(200*time.Millisecond, func() {
				s.hasAllTools.Store(true)
				p.send([]byte(toolsChanged))
			})
		}
		if s.has("noise") {
			p.send([]byte("log: got a message\n{\"level\":\"info\"}\n{ not json\n"))
		}
		switch {
		case m.Method == "tools/list" && s.has("drip"):
			for start := time.Now(); time.Since(start) < lifetime; time.Sleep(20 * time.Millisecond) {
				fmt.Print(" ")
			}
		case s.waits(m):
			go s.handle(m, p)
		default:
			s.handle(m, p)
		}
		if m.Method == "tools/list" && s.has("stop-reading") {
			time.Sleep(lifetime)
		}
	}
	s.record("end of input")
	s.saving.Wait()
	if s.has("stubborn") {
		time.Sleep(lifetime)
	}
}

// framed returns the parts of a message with what comes before and after it.
func (s *Server) framed(parts [][]byte) [][]byte {
	before, after := "", "\n"
	switch {
	case s.has("title"):
		after = "\n\x1b]0;title\a"
	case s.has("batches"):
		before, after = "[", "]\n"
	}
	return slices.Concat([][]byte{[]byte(before)}, parts, [][]byte{[]byte(after)})
}

func (s *Server) misbehaveAtStart() {
	if s.has("banner") {
		fmt.Println("usage: server --token", os.Getenv("TOKEN"))
	}
	if s.has("log-in") {
		fmt.Fprint(os.Stderr, "Visit https://login.example to go on: ")
		for start := time.Now(); time.Since(start) < lifetime; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat("logged-in"); err == nil {
				break
			}
		}
	}
	if s.has("slow-start") {
		time.Sleep(300 * time.Millisecond)
	}
	if s.has("stubborn") {
		terminated := make(chan os.Signal, 1)
		signal.Notify(terminated, syscall.SIGTERM)
		go func() {
			<-terminated
			s.record("SIGTERM")
		}()
	}
	if s.has("grandchildren") {
		for _, detach := range []bool{false, true} {
			child := exec.Command(os.Args[0], "linger")
			child.Stdout = os.Stdout
			child.SysProcAttr = detached(detach)
			if err := child.Start(); err == nil {
				s.record("pid %d", child.Process.Pid)
			}
		}
	}
	if s.has("flood-stderr") {
		for range 2000 {
			fmt.Fprintf(os.Stderr, "%50000s %s\n", "noise", os.Getenv("TOKEN"))
		}
	}
	if s.has("endless-line") {
		chunk := bytes.Repeat([]byte("x"), 1<<20)
		for {
			if _, err := os.Stdout.Write(chunk); err != nil {
				os.Exit(1)
			}
		}
	}
	if s.has("exit") {
		token := os.Getenv("TOKEN")
		const complaint = "\x1b[2Jcannot log in with %s (hex %x, args %v)\nNo changes.\n"
		fmt.Fprintf(os.Stderr, complaint, token, token, os.Args[2:])
		os.Exit(1)
	}
}
