package state

import (
	"errors"
	"strconv"
	"time"
)

// Options tune how a server is used. They change neither what runs nor what may be called.
type Options struct {
	Handle string `json:"handle,omitempty"`
	Owner  string `json:"owner,omitempty"`
	// Shared lets all the callers of a gateway use one connection, and so see each other's state.
	Shared         bool     `json:"shared,omitzero"`
	StartupTimeout Duration `json:"startup_timeout,omitzero"`
	// ShutdownTimeout is how long a child may take to exit once a tool that changes something has been called.
	ShutdownTimeout Duration `json:"shutdown_timeout,omitzero"`
	MaxConcurrency  int      `json:"max_concurrency,omitzero"`
	PinResources    bool     `json:"pin_resources,omitzero"`
}

// A Duration is a positive [time.Duration] that is written as text, such as "20s".
type Duration time.Duration

// ParseDuration reads a number of seconds, or text such as "500ms". The least is a millisecond.
func ParseDuration(text string) (Duration, error) {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < time.Millisecond {
		return 0, errors.New(`a positive number of seconds, or text such as "500ms", "20s" or "2m", is needed`)
	}
	return Duration(d), nil
}

func (d Duration) String() string { return time.Duration(d).String() }

// MarshalText implements [encoding.TextMarshaler].
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}
