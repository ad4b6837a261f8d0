package gateway

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/mcpctl/mcpctl/internal/text/hidden"
	"github.com/mcpctl/mcpctl/mcpclient"
	"github.com/mcpctl/mcpctl/plan"
)

// warn logs what of the files has no effect, at the start and after each reload.
func (g *Gateway) warn() {
	log, v := g.opts.Log, g.view
	if v.reading.Err != nil {
		log.Error("calls are refused until the configuration and the lock can be used", "error", v.reading.Err.Error())
		return
	}
	for _, warning := range v.Warnings {
		log.Warn("left out", "reason", warning)
	}
	for _, f := range plan.Standing(v.reading.Lock) {
		log.Warn("finding", "server", f.Server, "rule", f.Rule, "message", hidden.Escape(f.Message))
	}
	g.warnOf(`the lock approves more than you have confirmed; run "mcpctl apply" to review it`, v.reading.Withheld)

	byReason := make(map[string][]string)
	for _, tool := range slices.Sorted(maps.Keys(v.Unavailable)) {
		reason := whyUnavailable(v.Unavailable[tool])
		byReason[reason] = append(byReason[reason], tool)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		g.warnOf(reason, byReason[reason])
	}

	if g.groupsWarning != "" && len(g.audiences.limited) > 0 {
		log.Warn(g.groupsWarning, "tools", someOf(slices.Sorted(maps.Keys(g.audiences.limited))))
	}
	for _, server := range v.Servers {
		if err := g.client.CheckCredentials(server); err != nil {
			log.Warn("credential missing: calls to this server will fail", "server", server, "error", err.Error())
		}
	}
}

func (g *Gateway) warnOf(reason string, withheld []string) {
	if withheld != nil {
		g.opts.Log.Warn(reason, "withheld", someOf(withheld), "count", len(withheld))
	}
}

func whyUnavailable(err error) string {
	switch {
	case errors.Is(err, mcpclient.ErrMutation):
		return "tools that may change something are not offered without --allow-mutation"
	case errors.Is(err, mcpclient.ErrOffline):
		return "tools that need the network are not offered under --offline"
	}
	return "tools that the lock allows are not offered, because of the configuration or their effects"
}

func someOf(names []string) string {
	const most = 50
	return hidden.Escape(strings.Join(names[:min(len(names), most)], ", "))
}
