// Bare is the benchmark's baseline and its cheap server. It links nothing of the product.
//
//	bare serve SCRIPT            serve a test script over stdio
//	bare list COMMAND...         shake hands, read the list of tools, and kill it
//	bare calls N TOOL COMMAND... also make N calls, and print the median time of one
//	bare peak COMMAND...         run a command, and print its peak memory in bytes
package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"time"

	"github.com/mcpctl/mcpctl/internal/dev/testserver"
)

func main() {
	args := os.Args[2:]
	switch os.Args[1] {
	case "serve":
		os.Args = os.Args[1:]
		testserver.Main()
	case "list":
		talk(args, 0, "")
	case "calls":
		n, _ := strconv.Atoi(args[0])
		talk(args[2:], n, args[1])
	case "peak":
		// A child inherits its parent's peak, so this small process must be the parent.
		cmd := exec.Command(args[0], args[1:]...)
		_ = cmd.Run() // the timed runs check the exit status
		fmt.Println(peak(cmd.ProcessState))
	}
}

// talk starts a server, shakes hands, lists its tools and makes the calls. It looks only at the start of an answer.
func talk(command []string, calls int, tool string) {
	cmd := exec.Command(command[0], command[1:]...)
	stdin, _ := cmd.StdinPipe()
	stdout, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		log.Fatal(err)
	}
	lines := bufio.NewReaderSize(stdout, 64<<10)
	ask := func(request string) {
		_, _ = io.WriteString(stdin, request+"\n") // the read below fails too
		for {
			line, err := lines.ReadBytes('\n')
			head := line[:min(len(line), 100)]
			toolFailed := calls > 0 && len(line) < 1000 && bytes.Contains(line, []byte(`"isError":true`))
			switch {
			case err != nil, bytes.Contains(head, []byte(`"error"`)), toolFailed:
				log.Fatalf("no result: %v %s", err, line)
			case bytes.Contains(head, []byte(`"result"`)):
				return
			}
		}
	}
	ask(`{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
		`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"bare","version":"1"}}}`)
	ask(`{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n" +
		`{"jsonrpc":"2.0","id":2,"method":"tools/list"}`)
	const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":{"message":"hello"}}}`
	times := make([]time.Duration, calls)
	for i := range times {
		start := time.Now()
		ask(fmt.Sprintf(call, i+3, tool))
		times[i] = time.Since(start)
	}
	if calls > 0 {
		slices.Sort(times)
		fmt.Println(times[calls/2])
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}
