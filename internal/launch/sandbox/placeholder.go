package sandbox

import (
	"cmp"
	"crypto/rand"
	"math"
	"math/big"
	"slices"
	"strings"
)

// leastBits is the randomness that keeps a placeholder from appearing anywhere by chance.
const leastBits = 80

const (
	digits = "0123456789"
	lower  = "abcdefghijklmnopqrstuvwxyz"
	upper  = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// Placeholder returns a random text that a server's own checks will take for value. It has the same
// length, unless that is too short to be unique, and the same kinds of letters and digits. Of the
// value itself it keeps only an issuer's public prefix, and the separators of a UUID or a JWT.
func Placeholder(value string) string {
	prefix := publicPrefix(value)
	secret := value[len(prefix):]
	separator := separatorOf(value)
	alphabet := alphabetOf(strings.ReplaceAll(secret, separator, ""))

	placeholder := []byte(prefix)
	missing := int(math.Ceil(leastBits / math.Log2(float64(len(alphabet)))))
	for i := 0; i < len(secret) || missing > 0; i++ {
		if i < len(secret) && secret[i:i+1] == separator {
			placeholder = append(placeholder, separator...)
			continue
		}
		n, _ := rand.Int(rand.Reader, big.NewInt(int64(len(alphabet)))) // this reader never fails
		placeholder = append(placeholder, alphabet[n.Int64()])
		missing--
	}
	return string(placeholder)
}

// publicPrefix returns the start of value that is the same for all tokens of its kind.
func publicPrefix(value string) string {
	scheme := firstPrefix(value, "Bearer ", "Basic ", "Token ", "token ", "Bot ")
	return scheme + firstPrefix(value[len(scheme):],
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-",
		"sk-ant-api03-", "sk-ant-", "sk-proj-", "sk-", "sk_live_", "sk_test_", "rk_live_", "rk_test_",
		"xoxa-", "xoxb-", "xoxp-", "xoxr-", "xoxs-", "xapp-", "AKIA", "ASIA", "AIza", "ya29.",
		"ntn_", "secret_", "npm_", "hf_", "pypi-", "lin_api_", "sntrys_", "sntryu_", "tvly-", "figd_", "sbp_", "eyJ",
	)
}

// firstPrefix returns the first of the prefixes that text starts with and goes on after.
func firstPrefix(text string, prefixes ...string) string {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) && len(text) > len(prefix) {
			return prefix
		}
	}
	return ""
}

// separatorOf returns the character whose places are given by the format of value, and so tell nothing.
func separatorOf(value string) string {
	isUUID := len(value) == 36 && strings.Count(value, "-") == 4 &&
		value[8] == '-' && value[13] == '-' && value[18] == '-' && value[23] == '-'
	switch {
	case isUUID:
		return "-"
	case strings.HasSuffix(publicPrefix(value), "eyJ") && strings.Count(value, ".") == 2:
		return "."
	default:
		return ""
	}
}

// alphabetOf returns the letters and digits of the kinds that secret has.
// Punctuation is left out, so that a placeholder is the same in a URL, in JSON and in a shell.
func alphabetOf(secret string) string {
	for _, narrow := range []string{digits, digits + lower[:6], digits + upper[:6]} {
		if strings.ContainsAny(secret, digits) && strings.Trim(secret, narrow) == "" {
			return narrow
		}
	}
	kinds := slices.DeleteFunc([]string{digits, lower, upper}, func(kind string) bool {
		return !strings.ContainsAny(secret, kind)
	})
	return cmp.Or(strings.Join(kinds, ""), digits+lower+upper)
}
