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
// With an error, the target has the rest of the path as it was written.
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
		if to != "" && len(r.Links) == mostLinks {
			err = syscall.ELOOP
		}
		switch {
		case err != nil:
			r.Target = filepath.Join(next, filepath.Join(rest...))
			return r, err
		case to == "":
			r.Target = next
		default:
			r.Links = append(r.Links, next)
			rest = r.enter(to, rest)
		}
	}
	return r, nil
}

// LinkIn returns the first link on the way that lies in any of the folders, or else "".
func (r Route) LinkIn(folders ...string) string {
	for _, link := range r.Links {
		if WithinAny(link, folders) {
			return link
		}
	}
	return ""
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
