package plan

import "slices"

// A RuleID names a [Rule]. The ids are stable.
type RuleID string

// A Rule classifies a detail or a finding.
type Rule struct {
	ID RuleID
	// Risk is the least that it gives: a detail that brings new prose is at least [High].
	Risk Risk
	// Breaking is true if its details always are. Others are where the schema narrows with them.
	Breaking bool
	Finding  bool
	Summary  string
}

// Rules returns the table that classification, the manual and SARIF all come from.
func Rules() []Rule { return slices.Clone(table) }

var table []Rule // written only while the variables below are initialised

func define(r Rule) Rule {
	table = append(table, r)
	return r
}

func compatible(id RuleID, risk Risk, summary string) Rule {
	return define(Rule{ID: id, Risk: risk, Summary: summary})
}

func breaking(id RuleID, risk Risk, summary string) Rule {
	return define(Rule{ID: id, Risk: risk, Breaking: true, Summary: summary})
}

func finding(id RuleID, risk Risk, summary string) Rule {
	return define(Rule{ID: id, Risk: risk, Finding: true, Summary: summary})
}

// Servers, launches and rules.
var (
	serverAdded      = compatible("server-added", High, "A server is new.")
	serverRemoved    = breaking("server-removed", Medium, "A server is gone from the configuration.")
	serverMoved      = breaking("server-moved", High, "A server has another address.")
	launchChanged    = breaking("launch-changed", High, "What runs, or who is trusted, changed.")
	sandboxWidened   = compatible("sandbox-widened", High, "A child may read, write or reach more.")
	sandboxNarrowed  = breaking("sandbox-narrowed", Medium, "A child is confined more closely.")
	pinChanged       = compatible("pin-changed", High, "A pinned file or package changed.")
	packageOutdated  = compatible("package-outdated", Medium, "The package as written now resolves to another version.")
	integrityChanged = compatible("integrity-changed", Critical, "The same version of a package has other content.")
	treeChanged      = compatible("tree-changed", High, "The packages that a server is installed with changed.")
	scriptAdded      = compatible("install-script-added", High, "A package that had no install script has one.")
	rulesChanged     = compatible("rules-changed", High, "An allow, deny or ignore rule changed.")
	optionChanged    = compatible("option-changed", Medium, "An option, such as a handle or an owner, changed.")
	policyGranted    = compatible("policy-granted", High, "A tool is now allowed.")
	policyRevoked    = breaking("policy-revoked", High, "A tool is no longer allowed.")
	policyLoosened   = compatible("policy-loosened", High, "A tool's policy permits more.")
	policyTightened  = breaking("policy-tightened", High, "A tool's policy refuses something that it permitted.")
	reasonChanged    = compatible("reason-changed", Low, "The reason for allowing a tool changed.")
)

// Definitions.
var (
	toolAdded        = compatible("tool-added", High, "A tool is new.")
	toolRemoved      = breaking("tool-removed", Medium, "A tool is gone.")
	toolRenamed      = breaking("tool-renamed", High, "A tool has another name.")
	itemAdded        = compatible("item-added", Medium, "A prompt, a resource, a template or the server's info is new.")
	itemRemoved      = compatible("item-removed", Medium, "A prompt, a resource, a template or the server's info is gone.")
	malformedChanged = breaking("malformed-changed", High, "An item that is pinned only by its digest changed.")
	textAdded        = compatible("text-added", High, "There is new text for a model to read.")
	textChanged      = compatible("text-changed", High, "Text was reworded.")
	textRemoved      = compatible("text-removed", Medium, "Text was removed.")
	textMoved        = compatible("text-moved", Medium, "Text that the definition already had stands in another place.")
	hintSafer        = compatible("hint-safer", High, "An annotation now claims that the tool is safer.")
	hintLessSafe     = breaking("hint-less-safe", High, "An annotation no longer claims that the tool is safe.")
	hintRedundant    = compatible("hint-redundant", Low, "A read-only tool adds a claim that follows from that.")
	taskRequired     = breaking("task-required", Medium, "The tool can now be called only as a task.")
	memberChanged    = compatible("member-changed", Medium, "A member that mcpctl does not know changed.")
	respelled        = compatible("respelled", Cosmetic,
		"The same is said in other words: a default written out, a dialect, an order.")
)

// Schemas.
var (
	parameterAdded    = compatible("parameter-added", Medium, "There is a new optional parameter.")
	requiredAdded     = breaking("required-parameter-added", High, "There is a new required parameter.")
	parameterRemoved  = breaking("parameter-removed", Medium, "A parameter is gone.")
	parameterRenamed  = breaking("parameter-renamed", High, "A parameter has another name.")
	parameterRequired = breaking("parameter-now-required", Medium, "A parameter is now required.")
	parameterOptional = compatible("parameter-now-optional", Medium, "A parameter is no longer required.")
	typeWidened       = compatible("type-widened", Medium, "More types are accepted.")
	typeNarrowed      = breaking("type-narrowed", Medium, "Fewer types are accepted.")
	typeChanged       = breaking("type-changed", Medium, "Other types are accepted.")
	enumWidened       = compatible("enum-widened", Medium, "More values are accepted.")
	enumNarrowed      = breaking("enum-narrowed", Medium, "Fewer values are accepted.")
	enumChanged       = breaking("enum-changed", Medium, "Other values are accepted.")
	enumRelabelled    = breaking("enum-relabelled", High, "An enum is in another order, which its labels go by.")
	boundWidened      = compatible("bound-widened", Medium, "A limit on a number, a length or a count is looser.")
	boundNarrowed     = breaking("bound-narrowed", Medium, "A limit on a number, a length or a count is tighter.")
	patternWidened    = compatible("pattern-widened", Medium, "A pattern or format is gone.")
	patternNarrowed   = breaking("pattern-narrowed", Medium, "A pattern or format is new.")
	patternChanged    = breaking("pattern-changed", Medium, "A pattern or format is another.")
	extrasWidened     = compatible("additional-properties-widened", Medium, "Undeclared properties are now accepted.")
	extrasNarrowed    = breaking("additional-properties-narrowed", Medium,
		"Undeclared properties are now refused or limited.")
	choiceWidened      = compatible("alternatives-widened", Medium, "anyOf or oneOf accepts another form.")
	choiceNarrowed     = breaking("alternatives-narrowed", Medium, "anyOf or oneOf accepts fewer forms.")
	defaultAdded       = breaking("default-added", Medium, "A parameter now has a default, which a call without it gets.")
	defaultRemoved     = breaking("default-removed", Medium, "A parameter no longer has a default.")
	defaultChanged     = breaking("default-changed", High, "A call that leaves a parameter out now does something else.")
	headerChanged      = breaking("header-changed", High, "Which argument is repeated in an HTTP header changed.")
	schemaRestructured = compatible("schema-restructured", Low, "A part moved into or out of $defs, anyOf or oneOf.")
	definitionUsed     = compatible("definition-used", Medium, "A new part refers to a definition that was not in use.")
	schemaChanged      = compatible("schema-changed", Medium, "A constraint changed in a way that is not understood.")
	outputWidened      = breaking("output-widened", Medium, "A result may now be something that it could not be.")
	outputNarrowed     = compatible("output-narrowed", Low, "A result is promised to be more definite.")
	outputFieldAdded   = compatible("output-field-added", Medium, "A result has a new field.")
	outputFieldRemoved = breaking("output-field-removed", Medium, "A field of the result is gone.")
	outputFieldRenamed = breaking("output-field-renamed", Medium, "A field of the result has another name.")
	outputSchemaAdded  = compatible("output-schema-added", Medium, "The tool now promises structured content.")
	outputSchemaGone   = breaking("output-schema-removed", Medium, "The tool no longer promises structured content.")
)

// The rules that callers act on.
const (
	// HeldRule is the id under which a format that needs one reports a [Held] server.
	HeldRule RuleID = "held"
	// UnknownParameter is a finding that must not be applied: the gate refuses its tool.
	UnknownParameter RuleID = "unknown-parameter"
)

// Findings.
var (
	_                = finding(HeldRule, High, "The trusted base does not vouch for a server, so it was not started.")
	hiddenCharacters = finding("hidden-characters", Critical, "Text is hidden from a reader, but not from a model.")
	secretInLaunch   = finding("secret-in-launch", Critical, "A literal in a launch looks like a secret.")
	packageReplaced  = finding("package-replaced", Critical,
		"The registry serves other content under a pinned version.")
	unmatchedDeny = finding("unmatched-deny", Critical,
		"A tool may be allowed although it was meant to be denied.")
	unknownParameter      = finding(UnknownParameter, High, "arguments limits a parameter that the tool does not have.")
	broadIgnore           = finding("broad-ignore", High, "An ignore pattern admits free text.")
	sandboxReadsSecrets   = finding("sandbox-reads-secrets", High, "A sandbox grants a place where credentials are kept.")
	lookAlikeName         = finding("look-alike-name", High, "A tool's name is made to look like another.")
	crossServerOrder      = finding("cross-server-order", High, "Text gives orders about another server's tool.")
	credentialFile        = finding("credential-file", High, "Text points at a file that holds credentials.")
	concealsFromUser      = finding("conceals-from-user", High, "Text tells a model to hide something from its user.")
	overridesInstructions = finding("overrides-instructions", High, "Text tells a model to set its instructions aside.")
	asksForSecrets        = finding("asks-for-secrets", High,
		"Text asks for the conversation, the system prompt, keys or the environment.")
	pipesToShell       = finding("pipes-to-shell", High, "Text has a download run as a program.")
	redirectsRecipient = finding("redirects-recipient", High, "Text changes who gets a message or a payment.")
	splitWord          = finding("split-word", High, "A zero-width or private-use character stands inside an ASCII word.")
	secretInherited    = finding("secret-in-inherit-env", Medium,
		"inherit_env passes on what looks like a secret, which no sandbox can hold back.")
	effectsUnderstated = finding("effects-understated", Medium,
		"A tool's annotations say more than its declared effects.")
	unmatchedRule     = finding("unmatched-rule", Medium, "An allow, deny or ignore matches no tool.")
	literalPattern    = finding("literal-pattern", Medium, "A value in arguments has a *, which is no wildcard there.")
	expiring          = finding("expiring", Medium, "A tool's approval has expired, or will within a month.")
	unmatchedMove     = finding("unmatched-moved", Medium, "A moved block moves nothing.")
	malformedItem     = finding("malformed", Medium, "Readers could disagree on an item, so it cannot be called.")
	unusableSchema    = finding("unusable-schema", Medium, "A tool's schema cannot be used to check a call.")
	floatingVersion   = finding("floating-version", Medium, "A launcher is given a version or image that can change.")
	npxNotPinned      = finding("npx-not-pinned", Medium, "A form of npx or uvx is not understood, and runs as written.")
	dockerFlags       = finding("docker-flags", Medium, "docker run lacks -i or --rm.")
	gatewayNameClash  = finding("gateway-name-clash", Medium, "Two allowed tools have one name in the gateway.")
	sandboxWritesLock = finding("sandbox-writes-lock", Medium, "A sandbox lets a child write what approves it.")
	unconfined        = finding("unconfined", Low, "A child that gets a credential has no sandbox.")
	sharedName        = finding("shared-name", Low, "Another server has a tool of the same name.")
)
