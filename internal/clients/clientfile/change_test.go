package clientfile_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/dev/testdraw"
	"github.com/mcpctl/mcpctl/internal/exact"
)

var put = exact.Object(exact.String("x").Named("command")).Named("new")

// In each case the entries a and c give way to put.
var edits = []struct{ path, before, after string }{
	{
		".mcp.json",
		"{\n\t\"mcpServers\": {\n\t\t// above\n\t\t\"a\": {\n\t\t\t\"url\": \"https://h\" // within\n\t\t},\n\t\t\"b\": { }, // beside\n\t\t\"c\": {}\n\t}\n}",
		"{\n\t\"mcpServers\": {\n\t\t// above\n\t\t// within\n\t\t\"new\": {\n\t\t\t\"command\": \"x\"\n\t\t},\n\t\t\"b\": { } // beside\n\t}\n}",
	},
	{".mcp.json", `{"mcpServers":{"b":{},"c":{},},"z":1.0}`, `{"mcpServers":{"b":{},"new": { "command": "x" },},"z":1.0}`},
	{
		".zed/settings.json",
		"// ours\n{\n  \"z\": 1 // last\n}\n",
		"// ours\n{\n  \"z\": 1, // last\n  \"context_servers\": {\n    \"new\": {\n      \"command\": \"x\"\n    }\n  }\n}\n",
	},
	{
		"config.toml",
		"z = 1\n\n# above\n[mcp_servers.a] # beside\nargs = [\n  \"#\", # within\n]\n\n[mcp_servers.b]\nurl = 'u'\n\n[mcp_servers.a.env]\nA = 'b'\n\n[mcp_servers.\"c\"]\n",
		"z = 1\n\n# above\n# beside\n[mcp_servers.new]\ncommand = \"x\"\n# within\n\n[mcp_servers.b]\nurl = 'u'\n",
	},
	{
		"config.toml",
		"[mcp_servers]\na = {command = 'a'}\nb.command = 'b'",
		"[mcp_servers]\nb.command = 'b'\n\n[mcp_servers.new]\ncommand = \"x\"\n",
	},
	{
		".acorn.yml",
		"mcp:\n    b: {}\n    # above\n    a:\n        z: 1 # within\n\n# next\nz: 1\n",
		"mcp:\n    b: {}\n    # above\n    # within\n    new:\n        command: x\n\n# next\nz: 1\n",
	},
}

func apply(path, content string) (*clientfile.File, error) {
	file, err := clientfile.Parse(path, []byte(content))
	if err != nil {
		return nil, err
	}
	return file.Apply(clientfile.Change{Path: file.Home().Path, Remove: []string{"a", "c"}, Put: put})
}

func TestOnlyTheEntriesChange(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(s string) string {
			encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(s)
			return encoded
		}
	}
	for style, saved := range map[string]func(string) string{
		"plain":    func(s string) string { return s },
		"CRLF":     func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"BOM":      func(s string) string { return "\ufeff" + s },
		"UTF-16LE": utf16(unicode.LittleEndian),
		"UTF-16BE": utf16(unicode.BigEndian),
	} {
		for _, c := range edits {
			if file, err := apply(c.path, saved(c.before)); err != nil {
				t.Errorf("%s, %s: %v", c.before, style, err)
			} else if string(file.Stored) != saved(c.after) {
				t.Errorf("%s, %s:\n%s\nwant\n%s", c.path, style, file.Stored, c.after)
			}
		}
	}
}

func TestJSONKeepsEveryCommentAndNeighbour(t *testing.T) {
	testdraw.Check(t, 1000, func(t *rapid.T) {
		gap := func() string {
			return testdraw.OneOf(t, "", " ", "\n  ", " // note\n", "/* note */", "\n/* note\n*/\n")
		}
		var members, kept []string
		for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"a", "b", "c", "d"}), rapid.ID).Draw(t, "names") {
			member := `"` + name + `"` + gap() + ":" + gap() + `{"url":` + gap() + `"https://h/*"` + gap() + "}"
			members = append(members, gap()+member+gap())
			if name == "b" || name == "d" {
				kept = append(kept, member)
			}
		}
		if members != nil && rapid.Bool().Draw(t, "comma") {
			members = append(members, "")
		}
		before := gap() + `{"mcpServers":` + gap() + "{" + strings.Join(members, ",") + gap() + "}" + gap() + "}" + gap()
		file, err := apply(".mcp.json", before)
		if err != nil {
			t.Fatalf("%v\n%s", err, before)
		}
		after := string(file.Stored)
		isLost := func(member string) bool { return !strings.Contains(after, member) }
		if strings.Count(after, "note") != strings.Count(before, "note") || slices.ContainsFunc(kept, isLost) {
			t.Fatalf("%s\nbecame\n%s", before, after)
		}
	})
}

func FuzzApply(f *testing.F) {
	for _, c := range edits {
		for _, content := range testdraw.Mutants(c.before, 300) {
			f.Add(c.path, content)
		}
	}
	f.Fuzz(func(t *testing.T, path, content string) {
		file, err := apply(path, content)
		if err != nil {
			return
		}
		for _, g := range file.Groups {
			if file.Lines(g)["new"] > 0 {
				return
			}
		}
		t.Errorf("%q became %q", content, file.Stored)
	})
}
