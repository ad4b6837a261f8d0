package state

import (
	"errors"
	"slices"
)

// An Input is something that a server can ask its caller for.
type Input string

// The inputs, named as the protocol names the client's capabilities.
const (
	Elicitation Input = "elicitation" // a person's answers to a form
	Sampling    Input = "sampling"    // a reply of the caller's model
	Roots       Input = "roots"       // the folders that the caller works in
)

// Inputs returns every input, sorted.
func Inputs() []Input { return []Input{Elicitation, Roots, Sampling} }

// Method returns the request by which a server asks for i.
func (i Input) Method() string {
	switch i {
	case Elicitation:
		return "elicitation/create"
	case Sampling:
		return "sampling/createMessage"
	default:
		return "roots/list"
	}
}

// UnmarshalText refuses an unknown input.
func (i *Input) UnmarshalText(text []byte) error {
	if !slices.Contains(Inputs(), Input(text)) {
		return errors.New("unknown input")
	}
	*i = Input(text)
	return nil
}
