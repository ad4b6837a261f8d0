package hclconfig

import (
	"errors"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// A configuration may come from a branch that nobody has read, and HCL bounds nothing itself.
const (
	// These hold before a text is parsed: a token takes hundreds of bytes, and the
	// parser, like all that walks its tree, recurses for each operator as for each bracket.
	maxFileSize  = 4 << 20
	maxPieces    = 1_000_000
	maxOperators = 1000

	// A number is held as a mantissa and an exponent, but is written out digit by digit.
	maxDigits         = 1000
	maxExponentDigits = 3
	maxExponentBits   = 3322 // of 1e1000

	maxSteps    = 5_000_000
	maxProblems = 100
)

var errFileTooLarge = errors.New("it is larger than 4 MiB, which is the limit")

// An overrun is the wording of the problem that ends a load.
type overrun struct{ summary, detail string }

var (
	fileLimit = overrun{
		"File too large",
		"A file may have 4 MiB and 1,000,000 words and signs, which is the limit.",
	}
	depthLimit    = overrun{"Nested too deeply", "Brackets and values may nest 256 levels deep, which is the limit."}
	operatorLimit = overrun{"Expression too long", "An expression may chain 1,000 operators, which is the limit."}
	problemLimit  = overrun{"Too many problems", "One run reports 100 problems, which is the limit."}
	numberLimit   = overrun{
		"Number out of range",
		"A number may have 1,000 digits and an exponent of three digits, which is the limit.",
	}
	stepLimit = overrun{
		"Too costly to evaluate",
		"A configuration may take 5,000,000 steps, which is the limit, and they ran out here. " +
			"Build smaller values, or work a value out once, in locals.",
	}
)

// What things cost, in steps. A step is the handling of one value.
const (
	bytesPerStep   = 16 // of a string
	pairsPerStep   = 64 // of types that are compared
	iterationSteps = 6
	callSteps      = 16
	serverSteps    = 100
	blockSteps     = 16
	fractionSteps  = 100 // it is written out from 512 bits
	problemSteps   = 32
)

// stop ends the load at a limit. The problem is recorded here, and not returned
// to the expression, so that try and can cannot take it for a mere failure.
func (l *loader) stop(reached overrun, at hcl.Range) {
	if l.stopped {
		return
	}
	l.stopped = true
	l.diags = append(l.diags, newProblem(at, reached.summary, reached.detail))
}

// spend takes steps from the budget. They are a float64 because estimates multiply, and must not overflow.
func (l *loader) spend(steps float64) {
	l.steps += steps
	if l.steps > maxSteps {
		l.stop(stepLimit, l.at)
	}
}

// textSteps returns the cost of a text of some length.
func textSteps(length int) float64 { return float64(length) / bytesPerStep }

// numeral matches what cty reads as a number, and captures the significant digits of its exponent.
var numeral = lazy.Regexp(`^[-+]?[\d.]+(?:[eEpP][-+]?0*(\d+))?$`)

// outOfRange reports whether text, read as a number, would be past the limit.
func outOfRange(text string) bool {
	if len(text) <= len("1e999") {
		return false
	}
	match := numeral().FindStringSubmatch(text)
	return match != nil && (len(text) > maxDigits || len(match[1]) > maxExponentDigits)
}

// indexSteps is for a key that a list would read as a number, and expand.
// It cannot be refused as out of range: to a map it is only a name, such as the hash 1e234567.
func indexSteps(key cty.Value) float64 {
	const exponentPerStep = 64
	match := numeral().FindStringSubmatch(textOf(key))
	if match == nil {
		return 0
	}
	exponent, err := strconv.ParseInt(match[1], 10, 32)
	if err != nil {
		return 0 // it has none, or one too large to be read at all
	}
	return float64(exponent) / exponentPerStep
}

// checkNumeral is for a value that is about to be converted to a number.
func (l *loader) checkNumeral(value cty.Value) {
	if outOfRange(textOf(value)) {
		l.stop(numberLimit, l.at)
	}
}

// checkNumerals is checkNumeral for all the strings within a value.
func (l *loader) checkNumerals(value cty.Value) {
	if l.stopped {
		return
	}
	for _, v := range cty.DeepValues(value) {
		l.checkNumeral(v)
	}
}
