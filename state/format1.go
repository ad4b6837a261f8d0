package state

import (
	"encoding/json"
	"maps"
	"time"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/glob"
)

// These types are format 1 as it was released. They never change, whatever becomes of the model.
type (
	lockFile1 struct {
		FormatVersion int                 `json:"format_version"`
		Servers       map[string]*server1 `json:"servers"`
	}
	server1 struct {
		Launch   launch1            `json:"launch"`
		Pins     pins1              `json:"pins"`
		Options  options1           `json:"options"`
		Rules    rules1             `json:"rules"`
		Policies map[string]policy1 `json:"policies"`
		Catalog  catalog1           `json:"catalog"`
	}

	launch1 struct {
		Stdio           *stdio1    `json:"stdio"`
		HTTP            *endpoint1 `json:"http"`
		SSE             *endpoint1 `json:"sse"`
		ProtocolVersion string     `json:"protocol_version"`
		Client          identity1  `json:"client"`
		NotSensitive    []string   `json:"not_sensitive"`
	}
	stdio1 struct {
		Command    string              `json:"command"`
		Args       []Template          `json:"args"`
		Dir        string              `json:"dir"`
		Env        map[string]Template `json:"env"`
		InheritEnv []string            `json:"inherit_env"`
		PinFiles   []string            `json:"pin_files"`
		PinPackage *bool               `json:"pin_package"`
	}
	endpoint1 struct {
		URL         Template            `json:"url"`
		BearerToken Template            `json:"bearer_token"`
		Headers     map[string]Template `json:"headers"`
		CAFile      string              `json:"ca_file"`
		CADigest    string              `json:"ca_digest"`
		OAuth       *oauth1             `json:"oauth"`
	}
	oauth1 struct {
		Issuer       string   `json:"issuer"`
		ClientID     string   `json:"client_id"`
		Scopes       []string `json:"scopes"`
		ClientSecret Template `json:"client_secret"`
		PrivateKey   Template `json:"private_key"`
		Grant        string   `json:"grant"`
	}
	identity1 struct {
		Name         string          `json:"name"`
		Version      string          `json:"version"`
		Capabilities json.RawMessage `json:"capabilities"`
	}

	pins1 struct {
		Files   map[string]string `json:"files"`
		Package package1          `json:"package"`
	}
	package1 struct {
		Spec      string    `json:"spec"`
		Name      string    `json:"name"`
		Version   string    `json:"version"`
		Integrity string    `json:"integrity"`
		Before    time.Time `json:"before"`
	}
	options1 struct {
		Handle         string   `json:"handle"`
		StartupTimeout Duration `json:"startup_timeout"`
		MaxConcurrency int      `json:"max_concurrency"`
		PinResources   bool     `json:"pin_resources"`
	}

	rules1 struct {
		Allow   map[string]allow1 `json:"allow"`
		Deny    []string          `json:"deny"`
		Ignore  []ignore1         `json:"ignore"`
		Timeout Duration          `json:"timeout"`
	}
	allow1 struct {
		Effects   []Effect   `json:"effects"`
		Timeout   Duration   `json:"timeout"`
		MaxOutput int64      `json:"max_output"`
		Validate  *bool      `json:"validate"`
		Arguments arguments1 `json:"arguments"`
	}
	ignore1 struct {
		Tool    string `json:"tool"`
		Path    string `json:"path"`
		Pattern string `json:"pattern"`
		Reason  string `json:"reason"`
	}
	policy1 struct {
		Effects        []Effect   `json:"effects"`
		Timeout        Duration   `json:"timeout"`
		MaxOutput      int64      `json:"max_output"`
		SkipValidation bool       `json:"skip_validation"`
		Arguments      arguments1 `json:"arguments"`
	}
	arguments1 map[string][]json.RawMessage

	catalog1 struct {
		ProtocolVersion   string       `json:"protocol_version"`
		Info              Definition   `json:"info"`
		Instructions      Definition   `json:"instructions"`
		Tools             Definitions  `json:"tools"`
		Prompts           Definitions  `json:"prompts"`
		Resources         Definitions  `json:"resources"`
		ResourceTemplates Definitions  `json:"resource_templates"`
		Malformed         []malformed1 `json:"malformed"`
	}
	malformed1 struct {
		Kind   Kind   `json:"kind"`
		Name   string `json:"name"`
		Reason string `json:"reason"`
		Digest string `json:"digest"`
	}
)

func (f *lockFile1) migrate() *Lock {
	return &Lock{Servers: mapValues(f.Servers, (*server1).migrate)}
}

func (s *server1) migrate() *Server {
	if s == nil {
		return nil
	}
	return &Server{
		Launch: s.Launch.migrate(),
		Pins:   Pins{Files: s.Pins.Files, Package: s.Pins.Package.migrate()},
		Options: Options{
			Handle: s.Options.Handle, StartupTimeout: s.Options.StartupTimeout,
			MaxConcurrency: s.Options.MaxConcurrency, PinResources: s.Options.PinResources,
		},
		Allowlist: s.Rules.migrate(),
		Policies:  s.migratePolicies(),
		Catalog:   s.Catalog.migrate(),
	}
}

func (p package1) migrate() Package {
	return Package{Spec: p.Spec, Name: p.Name, Version: p.Version, Integrity: p.Integrity, Before: p.Before}
}

func (l launch1) migrate() Launch {
	launch := Launch{
		HTTP: l.HTTP.migrate(), SSE: l.SSE.migrate(),
		ProtocolVersion: l.ProtocolVersion, Client: Identity(l.Client), NotSensitive: l.NotSensitive,
	}
	if s := l.Stdio; s != nil {
		launch.Stdio = &Stdio{
			Command: s.Command, Args: s.Args, Dir: s.Dir, Env: s.Env, InheritEnv: s.InheritEnv,
			PinFiles: s.PinFiles, PinPackage: s.PinPackage,
		}
	}
	return launch
}

func (e *endpoint1) migrate() *Endpoint {
	if e == nil {
		return nil
	}
	return &Endpoint{
		URL: e.URL, BearerToken: e.BearerToken, Headers: e.Headers,
		CAFile: e.CAFile, CADigest: e.CADigest, OAuth: e.OAuth.migrate(),
	}
}

func (o *oauth1) migrate() *OAuth {
	if o == nil {
		return nil
	}
	return &OAuth{
		Issuer: o.Issuer, ClientID: o.ClientID, Scopes: o.Scopes,
		ClientSecret: o.ClientSecret, PrivateKey: o.PrivateKey, Grant: o.Grant,
	}
}

func (r rules1) migrate() Allowlist {
	list := Allowlist{Allow: mapValues(r.Allow, allow1.migrate), Deny: r.Deny, Timeout: r.Timeout}
	for _, ignore := range r.Ignore {
		list.Ignore = append(list.Ignore, Ignore(ignore))
	}
	return list
}

func (a allow1) migrate() Allow {
	return Allow{
		Effects: a.Effects, Timeout: a.Timeout, MaxOutput: a.MaxOutput, Validate: a.Validate,
		Arguments: a.Arguments.migrate(),
	}
}

// migratePolicies marks the tools that format 1 took to be harmless only because they were allowed by name.
func (s *server1) migratePolicies() map[string]Policy {
	if s.Policies == nil {
		return nil
	}
	declaring := maps.Clone(s.Rules.Allow)
	maps.DeleteFunc(declaring, func(_ string, block allow1) bool { return block.Effects == nil })
	declared := glob.NewSet(maps.Keys(declaring))

	policies := make(map[string]Policy, len(s.Policies))
	for name, p := range s.Policies {
		undecided := len(p.Effects) == 0 && declared.Matching(name) == nil && !saysReadOnly(s.Catalog.Tools[name])
		policies[name] = Policy{
			Effects: p.Effects, Undecided: undecided, Timeout: p.Timeout, MaxOutput: p.MaxOutput,
			SkipValidation: p.SkipValidation, Arguments: p.Arguments.migrate(),
		}
	}
	return policies
}

func saysReadOnly(tool Definition) bool {
	return string(exact.Lookup(exact.Lookup(tool, "annotations"), "readOnlyHint")) == "true"
}

func (a arguments1) migrate() map[string]Limit {
	return mapValues(a, func(values []json.RawMessage) Limit { return Limit{Bounds: []Bound{{OneOf: values}}} })
}

func (c catalog1) migrate() Catalog {
	catalog := Catalog{
		ProtocolVersion: c.ProtocolVersion, Info: c.Info, Instructions: c.Instructions,
		Tools: c.Tools, Prompts: c.Prompts, Resources: c.Resources, ResourceTemplates: c.ResourceTemplates,
	}
	for _, m := range c.Malformed {
		catalog.Malformed = append(catalog.Malformed, Malformed(m))
	}
	return catalog
}

// mapValues keeps nil as it is, which the encoding tells from empty.
func mapValues[A, B any](m map[string]A, f func(A) B) map[string]B {
	if m == nil {
		return nil
	}
	mapped := make(map[string]B, len(m))
	for key, value := range m {
		mapped[key] = f(value)
	}
	return mapped
}
