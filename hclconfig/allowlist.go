package hclconfig

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/hcl/v2"

	"github.com/mcpctl/mcpctl/internal/text/suggest"
	"github.com/mcpctl/mcpctl/state"
)

// allowlist reads the blocks of a server that allow and ignore, with deny and timeout.
func (b *body) allowlist(d *state.Declared) {
	d.Allowlist.Timeout = b.duration("timeout")
	d.Allowlist.MaxTimeout = b.maxTimeout()
	d.Allowlist.Deny, _ = b.set("deny")
	for _, block := range b.unique(b.content.Blocks.OfType("allow")) {
		if d.Allowlist.Allow == nil {
			d.Allowlist.Allow = make(map[string]state.Allow)
			d.Source.Allow = make(map[string]state.Position)
		}
		tool := block.Labels[0]
		if tool == "" {
			b.errorAt(block.DefRange, "Invalid allow block",
				`Its label is a tool's name, or a pattern such as "list_*".`)
		}
		d.Allowlist.Allow[tool] = b.allow(block)
		d.Source.Allow[tool] = position(block.DefRange)
	}
	d.Allowlist.Prompts = b.labels("allow_prompt", `a prompt's name, or a pattern such as "review_*"`)
	d.Allowlist.Resources = b.labels("allow_resource", `a URI, or a pattern such as "docs://*"`)
	for _, block := range b.content.Blocks.OfType("allow_resource") {
		if hasOpenHost(block.Labels[0]) {
			b.errorAt(block.LabelRanges[0], "Invalid allow_resource block", "A * also matches / and ?, so "+
				"this matches addresses of other hosts. Write a block for each host, with a / after its name.")
		}
	}
	for _, block := range b.content.Blocks.OfType("ignore") {
		d.Allowlist.Ignore = append(d.Allowlist.Ignore, b.ignore(block))
	}
	slices.SortFunc(d.Allowlist.Ignore, func(a, b state.Ignore) int {
		return cmp.Or(cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Pattern, b.Pattern))
	})
}

// hasOpenHost reports whether a pattern seems to name some hosts on the web, and has a * that lets others through.
func hasOpenHost(pattern string) bool {
	scheme, rest, _ := strings.Cut(strings.ToLower(pattern), "://")
	host, _, _ := strings.Cut(rest, "/")
	isWeb := scheme == "http" || scheme == "https" || scheme == "http*"
	return isWeb && host != "*" && strings.Contains(host, "*")
}

// labels returns, sorted, those of the blocks of a type that has nothing else to say.
func (b *body) labels(blockType, meaning string) (labels []string) {
	for _, block := range b.unique(b.content.Blocks.OfType(blockType)) {
		b.open(block, b.scope, nil)
		if block.Labels[0] == "" {
			b.errorAt(block.DefRange, "Invalid "+blockType+" block", "Its label is %s.", meaning)
		}
		labels = append(labels, block.Labels[0])
	}
	slices.Sort(labels)
	return labels
}

func (b *body) allow(block *hcl.Block) state.Allow {
	b = b.open(block, b.scope, []string{
		"effects", "timeout", "max_timeout", "max_output", "validate", "arguments",
		"confirm", "groups", "expires", "reason",
	})
	allow := state.Allow{
		Timeout: b.duration("timeout"), MaxTimeout: b.maxTimeout(), MaxOutput: b.size("max_output"),
		Validate: b.setting("validate"), Confirm: b.setting("confirm"),
		Groups: b.groups(), Expires: b.date("expires"), Reason: b.nonEmpty("reason"),
		Arguments: b.arguments(),
	}
	if names, set := b.set("effects"); set {
		allow.Effects = make([]state.Effect, len(names))
		for i, name := range names {
			if err := allow.Effects[i].UnmarshalText([]byte(name)); err != nil {
				known := strings.Trim(fmt.Sprintf("%q", state.Effects()), "[]")
				b.errorf("effects", "Unknown effect", "%q is not an effect.%s The effects are %s; [] declares none.",
					name, suggest.Hint(name, slices.Values(state.Effects())), strings.ReplaceAll(known, " ", ", "))
			}
		}
	}
	return allow
}

func (b *body) maxTimeout() state.Duration {
	longest := b.duration("max_timeout")
	if longest != 0 && longest < b.duration("timeout") {
		b.errorf("max_timeout", "Invalid duration",
			"max_timeout is how far progress may extend a call beyond timeout, so it must not be shorter.")
	}
	return longest
}

func (b *body) groups() []string {
	groups, set := b.set("groups")
	if set && groups == nil {
		b.errorf("groups", "Invalid value", "groups must name a group. To let nobody call a tool, deny it.")
	}
	return groups
}

func (b *body) ignore(block *hcl.Block) state.Ignore {
	b = b.open(block, b.scope, []string{"tool", "path", "pattern!", "reason"})
	ignore := state.Ignore{Tool: b.nonEmpty("tool"), Path: b.nonEmpty("path"), Pattern: b.nonEmpty("pattern")}
	ignore.Reason, _ = b.text("reason")
	b.chargePattern(ignore.Pattern, 0)
	if b.stopped {
		return ignore
	}
	if _, err := regexp.Compile(ignore.Pattern); err != nil {
		b.errorf("pattern", "Invalid pattern", "It must be a regular expression in RE2 syntax: %v.", err)
	}
	switch {
	case !b.has("tool") && b.has("path"):
		b.errorf("path", "Path without a tool",
			"Without tool, the rule is for the server's instructions, which have no path.")
	case b.has("tool") && !b.has("path"), !jsontext.Pointer(ignore.Path).IsValid():
		b.errorf("path", "Invalid path", `path is a JSON pointer to one string of the tool, such as "/description".`)
	}
	return ignore
}
