//go:build real

package limit

import (
	"bufio"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
)

// whereTo prints, for each line, the origin that Node's parser gives a URL.
const whereTo = `require("readline").createInterface({input: process.stdin}).on("line", line => {
	try { console.log(new URL(JSON.parse(line)).origin) } catch { console.log("invalid") }
})`

func TestRealHostsAgreeWithNode(t *testing.T) {
	node := exec.CommandContext(t.Context(), "node", "-e", whereTo)
	in, _ := node.StdinPipe()
	out, _ := node.StdoutPipe()
	if err := node.Start(); err != nil {
		t.Fatal(err)
	}
	origins := bufio.NewScanner(out)
	pieces := []string{
		"a.example.com", "a.example.com", ".example.com", "evil.test", "localhost", "10.0.0.5", "[::1]", "bücher.test",
		"faß.test", "A", "0x", "1", ".", "。", "/", `\`, "@", ":", ":80", ":443", ":8080", "?", "#", "%2f", "%2e", "%", "\t",
		" ", "／", "＠", "\u00ad", "[", "]", ";", "xn--",
	}
	permitted := 0
	testdraw.Check(t, 20_000, func(t *rapid.T) {
		start := testdraw.OneOf(t, "https://", "https://", "http://", "HTTP://", "https:", `https:\\`, "ws://", "")
		url := start + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 5).Draw(t, "pieces"), "")
		if !permitsURL(t, url) {
			return
		}
		permitted++
		fmt.Fprintf(in, "%s\n", exact.String(url).Raw)
		origins.Scan()
		scheme, host, _ := strings.Cut(origins.Text(), "://")
		host = strings.TrimSuffix(strings.Replace(host, ".:", ":", 1), ".")
		if scheme == "http" {
			host = strings.TrimSuffix(host, ":443")
		}
		named := []string{"localhost:8080", "10.0.0.5", "[::1]", "xn--bcher-kva.test", "fass.test"}
		isListed := strings.HasSuffix(host, ".example.com") || slices.Contains(named, host)
		if origins.Text() != "invalid" && (!isListed || scheme != "http" && scheme != "https") {
			t.Fatalf("%q is permitted, and Node takes it to %s", url, origins.Text())
		}
	})
	if permitted < 500 {
		t.Errorf("only %d URLs were permitted", permitted)
	}
}
