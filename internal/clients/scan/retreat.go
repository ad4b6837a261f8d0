package scan

import (
	"context"
	"slices"

	"github.com/mcpctl/mcpctl/internal/clients/clientfile"
	"github.com/mcpctl/mcpctl/internal/file/paths"
	"github.com/mcpctl/mcpctl/internal/trust"
)

// retreat says how a new entry, which is direct or a gateway, permits more than the gateways that the base has.
// It returns "" if it does not. A project without any has not chosen the gate, and so loses nothing.
func (p Project) retreat(ctx context.Context, base *trust.Base, v Verdict) (reason string, err error) {
	gateways, err := p.gatewaysBefore(ctx, base, v.File)
	if err == nil && gateways == nil {
		gateways, err = p.gatewaysBefore(ctx, base, slices.Concat(p.ProjectFiles(), changedClientFiles(base))...)
	}
	switch {
	case err != nil || gateways == nil:
		return "", err
	case v.Status == Direct:
		return "the base uses the gateway, and no allow block, limit or sandbox binds this entry", nil
	}
	for _, was := range gateways {
		reason = v.terms.beyond(was)
		if reason == "" {
			return "", nil
		}
	}
	return "it may permit more than the base's, because it " + reason, nil
}

// gatewaysBefore returns the terms of each gateway that is switched on in the base's version of some files.
func (p Project) gatewaysBefore(ctx context.Context, base *trust.Base, files ...string) (all []terms, err error) {
	for _, path := range files {
		content, _, err := contentBefore(ctx, base, path)
		if err != nil {
			return nil, err
		}
		file, err := clientfile.Parse(path, content)
		if err != nil {
			continue // no client could start anything from it either
		}
		for _, v := range p.judgeAll(file) {
			if v.Status == Gated && !v.Disabled {
				all = append(all, v.terms)
			}
		}
	}
	return all, nil
}

// changedClientFiles returns those in, above and below the working folder that the branch changes or removes.
func changedClientFiles(base *trust.Base) (files []string) {
	here := paths.Real(".")
	for _, path := range base.Changed() {
		if dir, _, isClientFile := clientfile.ProjectOf(path); isClientFile && paths.Overlap(dir, here) {
			files = append(files, path)
		}
	}
	return files
}
