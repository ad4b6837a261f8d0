//go:build linux && (amd64 || arm64)

package stage

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/mcpctl/mcpctl/internal/launch/sandbox/filter"
)

// An ABI is a version of Landlock.
type ABI int

// OldestABI is that of Linux 6.2. Before it, any file could be truncated.
const OldestABI ABI = 3

func (abi ABI) scopesSignals() bool { return abi >= 6 }

// config handles all that we need of this version. No port is granted: the
// supervisor connects for the server, and Landlock is a second wall behind the filter.
func (abi ABI) config() landlock.Config {
	switch {
	case abi.scopesSignals():
		return landlock.V6
	case abi >= 4:
		return landlock.V4
	default:
		return landlock.V3
	}
}

// Probe returns the kernel's version of Landlock, or says why a stage cannot work here.
func Probe() (ABI, error) {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return 0, fmt.Errorf("this kernel offers no Landlock (%w); use Linux 6.2 or later, "+
			`with "landlock" in its lsm= boot setting`, err)
	}
	if ABI(version) < OldestABI {
		return 0, fmt.Errorf("this kernel has version %d of Landlock, and %d is needed; use Linux 6.2 or later",
			version, OldestABI)
	}
	if _, err := os.Stat(self); err != nil {
		return 0, fmt.Errorf("the sandbox needs /proc to be mounted: %w", err)
	}
	setting, _ := os.ReadFile("/proc/sys/kernel/yama/ptrace_scope") // absent without Yama
	scope := strings.TrimSpace(string(setting))
	if scope == "3" || scope == "2" && os.Geteuid() != 0 {
		return 0, errors.New("this system forbids tracing one's own children; set kernel.yama.ptrace_scope to 1")
	}
	return ABI(version), filter.Available()
}

// The rights of a grant. Nowhere may a server make a device or a socket.
const (
	readFile    = ll.AccessFSReadFile | ll.AccessFSExecute
	readFolder  = readFile | ll.AccessFSReadDir
	writeFile   = readFile | ll.AccessFSWriteFile | ll.AccessFSTruncate
	writeFolder = readFolder | writeFile | ll.AccessFSRefer | ll.AccessFSRemoveFile | ll.AccessFSRemoveDir |
		ll.AccessFSMakeReg | ll.AccessFSMakeDir | ll.AccessFSMakeSym | ll.AccessFSMakeFifo
)

// A Ruleset is the files that a stage will be left with.
type Ruleset struct {
	abi  ABI
	file *os.File
}

// NewRuleset grants the paths, which must exist and be free of links, and all that lies beneath them.
func NewRuleset(abi ABI, read, write []string) (*Ruleset, error) {
	fd, _, err := abi.config().NewRulesetFD()
	if err != nil {
		return nil, fmt.Errorf("making a Landlock ruleset: %w", err)
	}
	r := &Ruleset{abi: abi, file: os.NewFile(uintptr(fd), "ruleset")}
	if err := errors.Join(allow(fd, readFolder, read...), allow(fd, writeFolder, write...)); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func allow(ruleset int, rights uint64, paths ...string) error {
	for _, path := range paths {
		if err := addRule(ruleset, rights, path); err != nil {
			return fmt.Errorf("granting %s with Landlock: %w", path, err)
		}
	}
	return nil
}

// addRule follows no link: a server that is still running may have made one since the path was judged.
func addRule(ruleset int, rights uint64, path string) error {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= writeFile // the others apply only to folders
	}
	return ll.LandlockAddPathBeneathRule(ruleset, &ll.PathBeneathAttr{ParentFd: fd, AllowedAccess: rights}, 0)
}

// Close releases the ruleset. A stage that has started keeps its own copy.
func (r *Ruleset) Close() error { return r.file.Close() }
