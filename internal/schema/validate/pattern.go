package validate

import (
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// The time that patterns may take in one validation. One that backtracks would otherwise run for hours.
const (
	patternTime     = 250 * time.Millisecond
	allPatternsTime = 2 * time.Second
)

// A pattern is an ECMAScript regular expression, which unlike Go's may look ahead.
type pattern struct {
	*regexp2.Regexp
	validator *Validator
}

func (v *Validator) compilePattern(source string) (jsonschema.Regexp, error) {
	re, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		// Unicode mode refuses needless escapes, such as \_, which JavaScript servers write.
		re, err = regexp2.Compile(source, regexp2.ECMAScript)
	}
	if err != nil {
		return nil, err
	}
	re.MatchTimeout = patternTime
	return pattern{re, v}, nil
}

func (p pattern) MatchString(s string) bool {
	start := time.Now()
	matched, err := p.Regexp.MatchString(s)
	p.validator.run.patterns += time.Since(start)
	if err != nil || p.validator.run.patterns > allPatternsTime {
		panic(exhausted{})
	}
	return matched
}
