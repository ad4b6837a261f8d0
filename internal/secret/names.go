package secret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/mcpctl/mcpctl/internal/text/lazy"
	"github.com/mcpctl/mcpctl/internal/text/words"
)

const secretWord = `(token|secret|passw(or)?d|passphrase|credentials?|authorization|cookie|webhook(_url)?|` +
	`(^|_)(pwd|jwt|pat|pass|bearer)|` +
	`(api|access|private|secret|auth|license|subscription|encryption|signing|master)_?key)`

// These match a name's words, joined by underscores.
var (
	secretName   = lazy.Regexp(secretWord + `(_(\w?\d+|\w\w|base|prod|dev|test|live|value))*$`)
	possibleName = lazy.Regexp(secretWord + `_|(^|_)(key|auth|sig)$`) // if the value looks generated
	passwordName = lazy.Regexp(`(passw(or)?d|passphrase|(^|_)(pwd|pass))$`)
	settingName  = lazy.Regexp(`^(no|max|min|skip|disable|use)_|_(file|path|dir|name|id)$`)
	// What these name may be as random as a key, and is no secret.
	idName = lazy.Regexp(`(^|_)(id|uuid|guid|cid|sha\d*|hash|digest|checksum|integrity|fingerprint|commit|rev|revision|` +
		`version|tag|model|address|contract|account|tenant|org|project|workspace|bucket|folder|file|` +
		`doc|document|(spread)?sheet|playlist|channel)s?$`)
)

var filePath = lazy.Regexp(`^(?:[A-Za-z]:|~|[a-z._-]*)(?:[/\\][A-Z]?[a-z0-9._ -]*)+$|` +
	`^[~./].*\.\w{1,4}$|\.(?:json|pem|key|txt|env|ya?ml)$`)

func normal(name string) string { return strings.Join(words.Split(name), "_") }

// LooksNamed reports whether an environment variable of this name usually holds a secret.
func LooksNamed(name string) bool {
	name = normal(name)
	if name == "pwd" || settingName().MatchString(name) {
		return false
	}
	return secretName().MatchString(name) || strings.HasSuffix(name, "_key")
}

// namesID reports whether name says that its value is no secret, however random it looks.
func namesID(name string) bool {
	name = normal(name)
	return settingName().MatchString(name) || idName().MatchString(name)
}

// namedSecret reports whether name makes value a secret. It rules out what a
// secret-sounding name often holds instead: a switch, a mode, a path or a URL.
func namedSecret(name, value string) bool {
	if strings.HasPrefix(name, "-") && strings.HasPrefix(value, "-") {
		return false // the next flag
	}
	name = normal(name)
	if name == "" || settingName().MatchString(name) || filePath().MatchString(value) {
		return false
	}
	if secretName().MatchString(name) {
		isPassword := strings.Contains(name, "pass") || strings.Contains(name, "pwd")
		isToken := len(value) >= 4 && !strings.Contains(value, "//")
		return !isSwitch(value) && (isPassword || isToken || isKey(value))
	}
	mayBeKey := len(value) >= 16 && strings.ContainsFunc(value, unicode.IsDigit) && !strings.Contains(value, "://")
	return mayBeKey && possibleName().MatchString(name)
}

func isSwitch(value string) bool {
	return slices.Contains([]string{
		"", "0", "1", "on", "off", "yes", "no", "true", "false", "none", "null",
		"auto", "oauth", "oauth2", "bearer", "basic", "token",
	}, strings.ToLower(value))
}

// FlagOf returns the flag that args[i] is the value of, if any.
func FlagOf[S ~string](args []S, i int) string {
	if i > 0 && strings.HasPrefix(string(args[i-1]), "-") && !strings.Contains(string(args[i-1]), "=") {
		return string(args[i-1])
	}
	return ""
}
