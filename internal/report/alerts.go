package report

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/mcpctl/mcpctl/internal/exact"
	"github.com/mcpctl/mcpctl/internal/text/prose"
	"github.com/mcpctl/mcpctl/internal/version"
	"github.com/mcpctl/mcpctl/plan"
	"github.com/mcpctl/mcpctl/state"
)

// GitHub refuses a whole log that has over 25,000 results, or over 10 MB once it is compressed.
const (
	mostResults      = 25_000
	mostMessageBytes = 8_000_000 // of all results; the rest of a log compresses well
	longestMessage   = 4000
)

// An AlertRule is a rule with the advice that stands beside its alerts.
type AlertRule struct {
	plan.Rule
	Help string
}

// An Alert is a result that belongs to a line of a file.
type Alert struct {
	Rule     plan.RuleID
	Risk     plan.Risk
	Breaking bool
	At       state.Position // from the repository's root
	// Identity tells it from other alerts. It has no line number, so that an alert survives an edit elsewhere.
	Identity []string
	Message  string
}

// Alerts returns a SARIF log. failures says what could not be checked.
func Alerts(rules []AlertRule, alerts []Alert, failures []string) []byte {
	var log alertLog
	for _, rule := range rules {
		log.describe(rule)
	}
	for _, alert := range alerts {
		log.add(alert)
	}
	for _, failure := range failures {
		log.fail(failure)
	}
	return log.bytes()
}

// An alertLog gathers one run of SARIF. Its zero value is empty.
type alertLog struct {
	run    sarifRun
	rules  map[plan.RuleID]AlertRule
	failed bool
}

// describe adds a rule, unless it is there.
func (l *alertLog) describe(rule AlertRule) {
	if _, known := l.rules[rule.ID]; known {
		return
	}
	if l.rules == nil {
		l.rules = make(map[plan.RuleID]AlertRule)
	}
	l.rules[rule.ID] = rule
	description := fmt.Sprintf("%s Its risk is at least %s.", rule.Summary, rule.Risk)
	if rule.Breaking {
		description += " It can break a caller that worked before."
	}
	driver := &l.run.Tool.Driver
	driver.Rules = append(driver.Rules, sarifRule{
		ID:          rule.ID,
		Summary:     sarifText{rule.Summary},
		Description: sarifText{description},
		Help:        sarifText{rule.Help},
		Properties:  sarifProperties{Severity: severity(rule.Risk), Risk: rule.Risk, Tags: []string{"security"}},
	})
}

func (l *alertLog) add(a Alert) {
	l.run.Results = append(l.run.Results, sarifResult{
		RuleID:       a.Rule,
		Level:        sarifLevel(a.Risk),
		Message:      sarifText{inert(prose.Clip(a.Message, longestMessage))},
		Locations:    [1]sarifLocation{startOfLine(a.At)},
		Fingerprints: sarifFingerprints{Identity: exact.HexDigest(exact.Marshal(a.Identity))},
		Properties:   sarifProperties{Severity: severity(a.Risk), Risk: a.Risk, Breaking: a.Breaking},
	})
}

func (l *alertLog) notify(level, message string) {
	invocation := &l.run.Invocations[0]
	text := sarifText{inert(prose.Clip(message, longestMessage))}
	invocation.Notifications = append(invocation.Notifications, sarifNotification{level, text})
}

// fail records something that could not be checked.
func (l *alertLog) fail(message string) {
	l.failed = true
	l.notify("error", message)
}

func (l *alertLog) bytes() []byte {
	var out bytes.Buffer
	_ = l.write(&out) // a buffer takes all
	return out.Bytes()
}

// write ends the log. It needs no further escaping: each text from outside was made [inert] as it came in.
func (l *alertLog) write(w io.Writer) error {
	l.tellApart()
	l.fit()
	l.run.Tool.Driver.Name = "mcpctl"
	l.run.Tool.Driver.Version = version.String()
	l.run.Invocations[0].Successful = !l.failed

	log := sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{l.run}}
	out := bufio.NewWriter(w)
	err := json.MarshalWrite(out, log, jsontext.WithIndent("  "))
	_ = out.WriteByte('\n') // Flush returns the first error of any write
	return cmp.Or(out.Flush(), err)
}

// tellApart gives each result a line hash of its own. GitHub reads no other fingerprint,
// and by the hash of the line itself it would take all results of one rule and line for one.
func (l *alertLog) tellApart() {
	seen := make(map[string]int)
	for i := range l.run.Results {
		f := &l.run.Results[i].Fingerprints
		seen[f.Identity]++
		f.LineHash = fmt.Sprintf("%s:%d", f.Identity, seen[f.Identity])
	}
}

// fit leaves out the results of least risk from a log that GitHub would refuse, and says so.
func (l *alertLog) fit() {
	all := l.run.Results
	if fitting(all) == len(all) {
		return
	}
	slices.SortStableFunc(all, func(a, b sarifResult) int { return cmp.Compare(b.Properties.Risk, a.Properties.Risk) })
	kept := fitting(all)
	l.run.Results = all[:kept]
	l.notify("warning", fmt.Sprintf("Of %d results, only the %d of highest risk fit in this log. --format json has all.",
		len(all), kept))
}

// fitting returns how many of the first results are within the limits.
func fitting(results []sarifResult) int {
	size := 0
	for i, result := range results {
		size += len(result.Message.Text)
		if i == mostResults || size > mostMessageBytes {
			return i
		}
	}
	return len(results)
}
