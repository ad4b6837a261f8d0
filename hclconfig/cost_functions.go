package hclconfig

import (
	"math"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
)

// chargeCall spends, before a call, what the function may take beyond one reading of its arguments.
// Its result is charged for afterwards, which would be too late for one that can outgrow them.
func (l *loader) chargeCall(name string, args []cty.Value) {
	size := func(i int) float64 { return float64(len(textOf(args[i]))) }
	count := func(i int, part string) float64 { return float64(strings.Count(textOf(args[i]), part)) }

	l.spend(l.weigh(args...) / 2) // cty reads them several times, in search of marks
	switch name {
	case "format":
		l.chargeFormat(args, 1)
	case "formatlist":
		rows := 1
		for _, arg := range args {
			rows = max(rows, lengthOf(arg))
		}
		l.chargeFormat(args, float64(rows))
	case "indent":
		l.spend(magnitude(args[0]) * (1 + count(1, "\n")) / bytesPerStep)
	case "join":
		for _, list := range args[1:] {
			l.spend(size(0) * float64(lengthOf(list)) / bytesPerStep)
		}
	case "replace":
		l.spend(count(0, textOf(args[1])) * size(2) / bytesPerStep)
	case "split":
		l.spend(2 * count(1, textOf(args[0])))
	case "strlen", "strrev", "substr", "length", "title", "upper", "lower", "formatdate":
		l.spend(size(0) / 4) // they go through the text by characters
	case "trim":
		l.spend(size(0) * size(1) / bytesPerStep / pairsPerStep)
	case "regex":
		l.chargePattern(textOf(args[0]), size(1))
	case "regexall":
		l.chargeMatches(textOf(args[0]), size(1))
	case "regexreplace":
		l.chargeMatches(textOf(args[1]), size(0))
		l.spend((1 + size(0)) * size(2) / bytesPerStep)
	case "csvdecode":
		header, _, _ := strings.Cut(textOf(args[0]), "\n")
		l.spend(size(0) + count(0, "\n")*textSteps(len(header)))
	case "jsondecode":
		_ = l.chargeJSON([]byte(textOf(args[0]))) // the function reports an invalid text
	case "jsonencode":
		const longestEscape = len(`\u0000`)
		l.spend(float64(longestEscape) * l.weigh(args...))
	case "parseint":
		if size(0) > maxDigits {
			l.stop(numberLimit, l.at)
		}
	case "lookup":
		if t := args[0].Type(); t.IsMapType() {
			l.chargeConverting(args[2], t.ElementType(), nil)
		}
	case "contains":
		l.spend(float64(lengthOf(args[0])) * (l.weigh(args[1]) - 1))
	case "distinct":
		l.spend(float64(lengthOf(args[0])) * l.weigh(args[0]))
	case "toset":
		l.chargeConverting(args[0], cty.Set(cty.DynamicPseudoType), nil)
	case "setunion", "setintersection":
		l.spend(float64(len(args)) * l.weigh(args...) / 2)
	case "setproduct":
		l.chargeProduct(args)
	}
}

// magnitude returns the absolute value of a known number, and 0 for anything else.
func magnitude(value cty.Value) float64 {
	if value.Type() != cty.Number || !isPresent(value) {
		return 0
	}
	number, _ := value.AsBigFloat().Float64()
	return math.Abs(number)
}

// formatVerb captures the width, precision, argument and letter of a verb.
var formatVerb = lazy.Regexp(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[(\d+)\])?(.)`)

// chargeFormat charges for a format that is applied once for each of a number of rows.
func (l *loader) chargeFormat(args []cty.Value, rows float64) {
	format := textOf(args[0])
	l.spend(rows * (textSteps(len(format)) + float64(callSteps*strings.Count(format, "%"))/2))
	if l.stopped {
		return
	}
	next := 1
	for _, verb := range formatVerb().FindAllStringSubmatch(format, -1) {
		letter := verb[4]
		if letter == "%" {
			continue
		}
		width, _ := strconv.ParseFloat(verb[1], 64) // 0 if there is none
		precision, _ := strconv.ParseFloat(verb[2], 64)
		l.spend(rows * (width/bytesPerStep + precision))
		if index, err := strconv.Atoi(verb[3]); err == nil {
			next = index
		}
		if l.stopped || next >= len(args) {
			return
		}
		arg := args[next]
		next++
		if strings.ContainsAny(letter, "bdoxXeEfgG") {
			l.checkNumerals(arg)
		}
		// A list gives each row one element. Anything else is repeated in all.
		steps := l.weigh(arg)
		if t := arg.Type(); !t.IsListType() && !t.IsTupleType() && !t.IsSetType() {
			steps *= rows
		}
		l.spend(steps)
	}
}

// chargeProduct charges for every combination of the elements of the collections.
func (l *loader) chargeProduct(collections []cty.Value) {
	combinations := 1.0
	each := 1.0
	rate := 1.0
	for _, collection := range collections {
		length := float64(lengthOf(collection))
		combinations = min(combinations*length, maxSteps)
		each += l.weigh(collection) / max(length, 1)
		if collection.Type().IsSetType() {
			rate = setRate(cty.EmptyTuple) // the result is a set too
		}
	}
	l.spend(combinations * each * rate)
}

// chargeMatches is chargePattern for all the matches, each of which may search the rest of the text.
func (l *loader) chargeMatches(pattern string, length float64) {
	l.spend(length)
	l.chargePattern(pattern, length*(1+length/bytesPerStep))
}

// chargePattern charges for compiling a regular expression, and for one search in a text of some length.
func (l *loader) chargePattern(pattern string, length float64) {
	const classSteps = 200 // a class of Unicode is a table
	l.spend(float64(len(pattern) + classSteps*strings.Count(strings.ToLower(pattern), `\p`)))
	if l.stopped {
		return
	}
	if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
		l.spend(instructions(parsed) * (4 + length/bytesPerStep))
	}
}

// instructions estimates the size of a regular expression once its repeats are written out.
func instructions(re *syntax.Regexp) float64 {
	size := 1.0
	if re.Op == syntax.OpLiteral {
		size = float64(len(re.Rune))
	}
	for _, sub := range re.Sub {
		size += instructions(sub)
	}
	return size * float64(max(re.Min, re.Max, 1))
}
