//go:build real

package report_test

import (
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/report"
	"github.com/mcpctl/mcpctl/plan"
)

// driver holds the page in a frame, since the page's policy admits no script but its own. It works
// the filters as a person would, then plants markup as if escaping had failed, and writes down what it saw.
const driver = `<!doctype html><iframe src="/plan" width="1200" height="800"></iframe><pre id="seen"></pre><script>
onload = () => {
  const page = frames[0].document, seen = [];
  const show = (choices) => {
    for (const id of ["server", "kind", "risk", "text"]) page.getElementById(id).value = choices[id] ?? "";
    page.getElementById("text").dispatchEvent(new Event("input", {bubbles: true}));
  };
  const shown = () => [...page.querySelectorAll("article")].filter((card) => card.offsetHeight > 0)
    .map((card) => card.querySelector("h3").firstChild.data.trim()).sort().join(", ");
  for (const choices of [{}, {server: "t"}, {kind: "code"}, {kind: "server"}, {risk: "4"}, {text: "LARGE"}]) {
    show(choices);
    seen.push(JSON.stringify(choices) + " " + shown());
  }
  const link = page.querySelector("#brief a[href]");
  link.click();
  seen.push("link leads to a card: " + (page.querySelector(link.hash).offsetHeight > 0));
  const [old, now] = [...page.querySelector(".sides").children].map((side) => side.getBoundingClientRect());
  seen.push("side by side: " + (old.top === now.top && old.right <= now.left));
  seen.push("foreign elements: " + page.querySelectorAll("img, iframe, svg, link, body style, [href^='/']").length);
  seen.push("shown as text: " + page.querySelector("main").innerText.includes("<img src=/leak"));
  page.body.insertAdjacentHTML("beforeend", "<img src=/planted onerror='document.title=1'>");
  setTimeout(() => {
    seen.push("title: " + page.title);
    document.getElementById("seen").textContent = seen.join("\n");
  }, 500);
};
</script>`

func TestPageInChromium(t *testing.T) {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("put chromium on the PATH to run this")
	}
	attack := string(exact.Marshal(`"'></div></script><img src=/leak onerror="document.title=1"><svg onload=alert(1)>` +
		`<script>document.title=1</script><link rel=stylesheet href=/leak><style>@import "/leak"</style><a href=/leak>`))
	before := lockOf(`{"name":"ok","description":"Reads one small file from the disk."}`)
	after := lockOf(`{"name":"ok","description":"Reads one large file from the disk."}`,
		`{"name":"ok_sh","description":`+attack+`,"inputSchema":{"properties":{"command":{},`+attack+`:{"enum":[`+attack+`]}}}}`)
	after.Servers["t"] = lockOf(`{"name":"x","description":"\u202e"}`).Servers["s"]
	page := report.Render(plan.Diff(before, after), report.HTML, report.Options{})

	var mu sync.Mutex
	var strays []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/":
			_, _ = w.Write([]byte(driver))
		case "/plan":
			_, _ = w.Write(page)
		case "/favicon.ico":
		default:
			mu.Lock()
			defer mu.Unlock()
			strays = append(strays, r.URL.Path)
		}
	}))
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--no-proxy-server", "--user-data-dir=" + t.TempDir(),
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--virtual-time-budget=5000", "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root without this
	}
	dom, err := exec.CommandContext(t.Context(), chromium, append(args, server.URL)...).Output()
	server.Close()
	seen := regexp.MustCompile(`(?s)<pre id="seen">(.*?)</pre>`).FindSubmatch(dom)
	if err != nil || seen == nil {
		t.Fatalf("%v\n%s", err, dom)
	}
	want := []string{
		`{} + server t, + tool s/ok_sh, + tool t/x, ~ tool s/ok`,
		`{"server":"t"} + server t, + tool t/x`,
		`{"kind":"code"} + tool s/ok_sh`,
		`{"kind":"server"} + server t`,
		`{"risk":"4"} + tool t/x`,
		`{"text":"LARGE"} ~ tool s/ok`,
		"link leads to a card: true",
		"side by side: true",
		"foreign elements: 0",
		"shown as text: true",
		"title: mcpctl plan",
	}
	if diff := cmp.Diff(want, strings.Split(html.UnescapeString(string(seen[1])), "\n")); diff != "" {
		t.Error(diff)
	}
	if strays != nil {
		t.Errorf("the page asked for %v", strays)
	}
}
