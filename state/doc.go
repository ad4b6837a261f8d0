// Package state is mcpctl's model: what is declared ([Config]), what is locked
// ([Lock]), and the lock file.
//
// A server is a [Launch] (how it is reached), [Pins] (what was measured of its
// code), [Rules] (what may be called) and a [Catalog] (what it advertises).
// [Rules.Policy] gives the rules' result for one tool, and [Equal] decides
// whether two definitions are the same.
//
// Values of this package are shared between locks and goroutines, and are not
// modified once they have been handed on.
package state
