package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func init() { commands["probe"] = probe }

// probe is a server that does what it is asked, and knows nothing of a sandbox.
// It does not start without the file that NEEDS names, and tries to make the one that MARKS names.
func probe() {
	if name := os.Getenv("NEEDS"); name != "" {
		if _, err := os.ReadFile(name); err != nil {
			log.Fatal(err)
		}
	}
	if name := os.Getenv("MARKS"); name != "" {
		_ = os.WriteFile(name, nil, 0o666)
	}

	server := mcp.NewServer(&mcp.Implementation{Name: "probe", Version: "1"}, nil)
	for name, act := range map[string]func(string) (string, error){
		"read":  probeRead,
		"write": probeWrite,
		"ls":    probeList,
		"get":   probeGet,
		"env":   infallible(os.Getenv),
		"args":  infallible(func(string) string { return strings.Join(os.Args[1:], " ") }),
	} {
		type input struct {
			At string `json:"at,omitempty"`
		}
		tool := &mcp.Tool{
			Name: name, Description: "Acts as " + os.Getenv("TOKEN") + ".",
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: name != "write"},
		}
		mcp.AddTool(server, tool, func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
			text, err := act(strings.ReplaceAll(in.At, "~", os.Getenv("HOME")))
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, err
		})
	}
	_ = server.Run(context.Background(), new(mcp.StdioTransport))
}

func infallible(act func(string) string) func(string) (string, error) {
	return func(at string) (string, error) { return act(at), nil }
}

func probeRead(path string) (string, error) {
	text, err := os.ReadFile(path)
	return string(text), err
}

func probeWrite(path string) (string, error) {
	return "written", os.WriteFile(path, []byte("by the probe\n"), 0o666)
}

func probeList(path string) (string, error) {
	entries, err := os.ReadDir(path)
	return fmt.Sprint(entries), err
}

// probeGet sends its token to any URL, on a new connection.
func probeGet(url string) (string, error) {
	request, err := http.NewRequest(http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+os.Getenv("TOKEN"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}
