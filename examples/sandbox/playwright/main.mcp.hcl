# A browser that can reach one site. It must be the headless shell (in Debian,
# the package chromium-headless-shell): the full Chromium listens on a Unix
# socket, which no sandbox allows. Its own sandbox needs namespaces, and is off.
server "browser" {
  stdio {
    command = "npx"
    args = [
      "-y", "@playwright/mcp", "--headless", "--isolated", "--no-sandbox", "--output-dir", "out",
      "--executable-path", "/usr/lib/chromium/chromium-headless-shell",
    ]

    sandbox {
      read  = ["/proc"] # it shows other processes' arguments, but not their environment
      write = ["out"]
      hosts = ["example.com"]
    }
  }

  # These may save a file in out.
  allow "browser_navigate" { effects = ["network-read", "filesystem-write"] }
  allow "browser_snapshot" { effects = ["filesystem-write"] }
  allow "browser_take_screenshot" { effects = ["filesystem-write"] }
}
