//go:build real

package main

import (
	"bufio"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestOAuthAtTheSDKs(t *testing.T) {
	if ranOnLoopbackAlone(t) {
		return
	}
	python := filepath.Join(os.Getenv("MCPCTL_TEST_RUNTIMES"), "bin", "python")
	for file, program := range map[string]string{"python_sdk.py": python, "typescript_sdk.cjs": "node"} {
		t.Run(file, func(t *testing.T) {
			server := exec.CommandContext(t.Context(), program, filepath.Join("testdata", "issuers", file))
			server.Env = []string{"HOME=" + t.TempDir(), "NODE_PATH=" + nodeModules(t)}
			server.Stderr = t.Output()
			stdout, _ := server.StdoutPipe()
			if err := server.Start(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = server.Wait() })
			line, err := bufio.NewReader(stdout).ReadString('\n')
			if err != nil {
				t.Fatal(err)
			}
			origin := strings.TrimSpace(line)

			user := newOAuthUser(t, origin+"/mcp")
			user.write("")
			failure := user.connect(func() {
				response, err := http.Post(origin+"/expire", "", nil)
				if err != nil || response.StatusCode != http.StatusOK {
					t.Fatal("the tokens were not ended: ", err)
				}
				_ = response.Body.Close()
			})
			if failure != "" {
				t.Error("oauth {} is not enough")
			}
		})
	}
}
