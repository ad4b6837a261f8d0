// Package environ is an environment as a value, so that it is passed in and not read from the process.
package environ

import (
	"runtime"
	"slices"
	"strings"
)

// An Env is a list of NAME=value, as from [os.Environ]. Of two with one name, the last one wins.
type Env []string

// Lookup returns the value of a name, and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	for _, entry := range slices.Backward(e) {
		key, value, _ := strings.Cut(entry, "=")
		if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
			return value, true
		}
	}
	return "", false
}

// Get returns the value of a name, or "" if it is not set. Windows has no HOME of its own, so USERPROFILE
// stands in for it: one configuration then finds the user's folder on every system.
func (e Env) Get(name string) string {
	value, set := e.Lookup(name)
	if !set && name == "HOME" && runtime.GOOS == "windows" {
		return e.Get("USERPROFILE")
	}
	return value
}

// Select returns those of the names that are set.
func (e Env) Select(names ...string) Env {
	var selected Env
	for _, name := range names {
		if value, set := e.Lookup(name); set {
			selected = append(selected, name+"="+value)
		}
	}
	return selected
}

// Filter returns the entries whose names keep accepts.
func (e Env) Filter(keep func(name string) bool) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !keep(name)
	})
}

// Standard returns the names that launchers need on this system.
func Standard() []string {
	names := []string{
		"PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TEMP", "TMP",
		"XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR",
		"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
	}
	if runtime.GOOS == "windows" {
		names = append(names,
			"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROCESSOR_ARCHITECTURE",
			"PROGRAMDATA", "PROGRAMFILES", "SYSTEMDRIVE", "SYSTEMROOT", "USERNAME", "USERPROFILE", "WINDIR")
	}
	return names
}
