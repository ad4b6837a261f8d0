// Package state is mcpctl's model: what is declared ([Config]) and what is locked ([Lock]).
//
// A server is a [Launch] (how it is reached), [Pins] (what was measured of its code), an [Allowlist] (what may be
// called) and a [Catalog] (what it advertises). The allowlist's result for one tool is a [Policy].
//
// [ReadFile] and [Decode] open a lock of any released format. [File.Replace] writes one safely.
//
// Values of this package are shared between locks and goroutines, and are not modified once they have been handed on.
package state
