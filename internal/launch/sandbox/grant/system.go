//go:build linux && (amd64 || arm64)

package grant

import (
	"slices"

	"github.com/mcpctl/mcpctl/internal/file/paths"
)

// addSystem grants what any program may need. Those of the paths that are absent are passed over.
func (n *needs) addSystem() {
	for _, path := range slices.Concat(software(), settings(), CertificateFolders(), kernelFacts()) {
		n.addSystemPath(path)
	}
}

// software leaves out /usr/src, /usr/local/etc and /opt, where projects and their settings are kept.
func software() []string {
	return []string{
		"/usr/bin", "/usr/sbin", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/share",
		"/usr/local/bin", "/usr/local/lib", "/usr/local/lib64", "/usr/local/libexec", "/usr/local/share",
		"/bin", "/sbin", "/lib", "/lib64", "/nix/store", "/gnu/store",
	}
}

// settings leaves out resolv.conf, hosts and nsswitch.conf on purpose.
// Without them a resolver asks DNS for every name just as it is, and so the proxy hears it.
func settings() []string {
	files := []string{
		"/etc/ld.so.cache", "/etc/localtime", "/etc/timezone", "/etc/locale.alias", "/etc/os-release",
		"/etc/passwd", "/etc/group", "/etc/services", "/etc/protocols", "/etc/mime.types", "/etc/fonts",
		"/etc/ssl/openssl.cnf", "/etc/pki/tls/openssl.cnf", "/etc/pki/tls/openssl.d", "/etc/crypto-policies",
	}
	// Debian keeps a part of these runtimes here.
	return append(files, matches("/etc", "python3*", "java-*")...)
}

// CertificateFolders returns where systems keep the public certificates that every server may read.
func CertificateFolders() []string {
	return []string{
		"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/ca-certificates",
		"/etc/pki/tls/certs", "/etc/pki/tls/cert.pem", "/etc/pki/ca-trust", "/var/lib/ca-certificates",
	}
}

// kernelFacts are what runtimes size themselves by. They say nothing of any process.
func kernelFacts() []string {
	return []string{
		"/dev/random", "/dev/urandom",
		"/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/proc/loadavg", "/proc/uptime", "/proc/version",
		"/proc/sys/vm/overcommit_memory", "/sys/devices/system/cpu", "/sys/kernel/mm/transparent_hugepage",
		"/sys/fs/cgroup/cpu.max", "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory.high",
	}
}

func devices() []string {
	return slices.DeleteFunc([]string{"/dev/null", "/dev/zero", "/dev/full"}, func(path string) bool {
		return !paths.Exists(path)
	})
}
