package paths

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// A Route is the way that the system takes to a file.
type Route struct {
	// Target is absolute and clean, and has no link in it. It need not exist.
	Target string
	// Links says where each link on the way lies.
	Links []string
}

// Follow resolves a path that starts in dir, which is absolute. Unlike [Real], it follows
// a link that leads nowhere, through which a file could be made, and takes each ".." in its turn.
func Follow(dir, path string) (Route, error) {
	const mostLinks = 40 // the limit of Linux
	var r Route
	rest := r.enter(path, nil)
	if r.Target == "" {
		rest = r.enter(dir, rest)
	}
	for len(rest) > 0 {
		next := filepath.Join(r.Target, rest[0])
		rest = rest[1:]
		to, err := readLink(next)
		switch {
		case err != nil:
			return r, err
		case to == "":
			r.Target = next
		case len(r.Links) == mostLinks:
			return r, syscall.ELOOP
		default:
			r.Links = append(r.Links, next)
			rest = r.enter(to, rest)
		}
	}
	return r, nil
}

// enter goes to the root that a path names, if any, and returns its other parts before rest.
func (r *Route) enter(path string, rest []string) []string {
	volume := filepath.VolumeName(path)
	parts := strings.Split(filepath.ToSlash(path[len(volume):]), "/")
	if isRooted := len(parts) > 1 && parts[0] == ""; isRooted || volume != "" {
		r.Target = Absolute(volume + string(filepath.Separator))
	}
	return append(parts, rest...)
}

// readLink returns "" for a file that is no link, or is not there.
func readLink(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return "", nil
	case err != nil:
		return "", err
	case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) == 0: // a junction on Windows is irregular
		return "", nil
	}
	return os.Readlink(path)
}
