package hclconfig

import (
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/model/address"
	"github.com/mcpctl/mcpctl/state"
)

// Checks are the check blocks of one configuration or policy. They are safe for concurrent use.
// A nil *Checks has none.
type Checks struct {
	origin state.Origin
	blocks map[state.Kind][]*check

	mu      sync.Mutex
	loader  *loader // whose meter the expressions charge
	reading reading
	server  *serverSubject // the latest, since the tools of one server mostly come together
}

// A check is one block.
type check struct {
	name               string
	source             state.Position
	condition, message *formula
	shortcut           predicate // of the condition
}

// checks reads the check blocks. All that they may refer to is in scope by now.
func (l *loader) checks(blocks hcl.Blocks, origin state.Origin) *Checks {
	if len(blocks) == 0 {
		return nil
	}
	c := &Checks{origin: origin, blocks: make(map[state.Kind][]*check), loader: l}
	for _, block := range l.unique(blocks) {
		kind, name := state.Kind(block.Labels[0]), block.Labels[1]
		if kind != state.KindTool && kind != state.KindServer {
			l.errorAt(block.LabelRanges[0], "Invalid check", `A check is about each "tool", or each "server".`)
			continue
		}
		if !address.IsName(name) {
			l.errorAt(block.LabelRanges[1], "Invalid check name", "A name has only letters, digits, _ and -.")
		}
		b := l.open(block, l.unknownSubject(kind), []string{"condition!", "error_message!"})
		condition, message := b.formula("condition", cty.Bool), b.formula("error_message", cty.String)
		if condition != nil && message != nil {
			shortcut := l.predicate(condition.expr)
			c.blocks[kind] = append(c.blocks[kind], &check{name, position(block.DefRange), condition, message, shortcut})
		}
	}
	return c
}

// formula reads an attribute that is worked out for each subject. It returns nil if that has a problem.
func (b *body) formula(name string, want cty.Type) *formula {
	if !b.has(name) {
		return nil
	}
	start := len(b.diags)
	expr := b.content.Attributes[name].Expr.(hclsyntax.Expression)
	b.findUnknownNames(expr)
	b.findVoidTests(expr)
	if len(b.diags) == start {
		b.plain(name, want) // with a subject of which only the types are known
	}
	if len(b.diags) > start || b.broken[expr.Range().Filename] {
		return nil
	}
	return newFormula(expr, want)
}

// Len returns the number of checks.
func (c *Checks) Len() int {
	if c == nil {
		return 0
	}
	return len(c.blocks[state.KindServer]) + len(c.blocks[state.KindTool])
}

// Run returns the checks that the servers of a lock fail, and those that their allowed tools do.
// untried names the servers whose code has not been measured: a condition that turns on that fails for none of them.
func (c *Checks) Run(lock *state.Lock, untried []string) (failed []state.FailedCheck) {
	if c == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, addr := range lock.Addresses() {
		server := newServerSubject(addr, lock.Servers[addr], slices.Contains(untried, addr))
		failed = append(failed, c.judge(server.itself())...)
		if c.blocks[state.KindTool] == nil {
			continue
		}
		for _, tool := range slices.Sorted(maps.Keys(server.Policies)) {
			failed = append(failed, c.judge(server.tool(tool))...)
		}
	}
	return failed
}

// Vet returns the checks of one kind that a locked server fails, or that one of its allowed tools does.
func (c *Checks) Vet(addr string, locked *state.Server, kind state.Kind, tool string) []state.FailedCheck {
	if c == nil || c.blocks[kind] == nil {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.server == nil || c.server.Server != locked || c.server.address != addr {
		c.server = newServerSubject(addr, locked, false)
	}
	if kind == state.KindServer {
		return c.judge(c.server.itself())
	}
	return c.judge(c.server.tool(tool))
}

func (c *Checks) judge(s subject) (failed []state.FailedCheck) {
	if c.blocks[s.kind] == nil {
		return nil
	}
	c.reading.begin(s)
	c.loader.refill()
	for _, block := range c.blocks[s.kind] {
		message, fails := c.verdict(block)
		if fails {
			failed = append(failed, state.FailedCheck{
				Check: block.name, Server: s.server.address, Kind: s.kind, Name: s.name,
				Message: message, Origin: c.origin, Source: block.source,
			})
		}
	}
	return failed
}

// verdict fails whatever a condition cannot be worked out for: a server must not pass by being odd.
func (c *Checks) verdict(block *check) (message string, fails bool) {
	l, r := c.loader, &c.reading
	r.doubt = false
	condition := outcome{value: cty.BoolVal(block.shortcut(r))}
	if r.doubt {
		condition = block.condition.evaluate(l, r)
	}
	switch {
	case l.stopped:
		return tooCostly, true
	case isTrue(condition.value):
		return "", false
	case condition.problem != "":
		return "Its condition cannot be worked out. " + condition.problem, true
	case !condition.value.IsKnown() && r.server.untried:
		return "", false
	case !condition.value.IsKnown():
		return "Its condition needs a variable that has no value.", true
	}
	if text := textOf(block.message.evaluate(l, r).value); text != "" {
		return text, true
	}
	return "Its condition is false.", true
}
