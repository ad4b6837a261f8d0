package gitsource

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// unpack writes the folder that the address names as a commit has it. If the address names a file,
// that is the file's folder, and it returns the file's name.
func (s *Source) unpack(ctx context.Context, commit string) (file string, err error) {
	dir := s.dir
	kind, err := s.git(ctx, "cat-file", "-t", commit+":"+dir)
	switch {
	case ctx.Err() != nil:
		return "", err
	case kind == "blob":
		dir, file = path.Split(dir)
	case kind != "tree":
		return "", fmt.Errorf("commit %.12s has no folder or file %q", commit, dir)
	}
	tree := commit + ":" + dir
	if err := s.checkSize(ctx, tree); err != nil {
		return "", err
	}

	next := s.file("copies", "next")
	if err := errors.Join(os.RemoveAll(next), os.RemoveAll(s.file("copies.index"))); err != nil {
		return "", err
	}
	if err := s.checkOut(ctx, tree, next, "copies.index"); err != nil {
		return "", err
	}
	if err := seal(next); err != nil {
		return "", errors.Join(err, os.RemoveAll(next))
	}
	if err := s.checkOut(ctx, tree, s.WorkDir(), "work.index"); err != nil {
		return "", err
	}
	final := s.file("copies", commit)
	if err := os.RemoveAll(final); err != nil { // left by an update that was stopped
		return "", err
	}
	return file, os.Rename(next, final)
}

// checkSize goes by git's listing, since a few kilobytes of objects can stand for any number of files.
func (s *Source) checkSize(ctx context.Context, tree string) error {
	tooMany := fmt.Errorf("it has more than %s files and folders, which is the limit; name a folder of it with //DIR",
		humanize.Comma(int64(s.limits.entries)))
	listed, err := s.git(ctx, "ls-tree", "-r", "-t", "-l", "-z", tree)
	if errors.Is(err, errTooMuchOutput) || strings.Count(listed, "\x00") > s.limits.entries {
		return tooMany
	} else if err != nil {
		return err
	}
	var total int64
	for entry := range strings.SplitSeq(listed, "\x00") {
		about, _, _ := strings.Cut(entry, "\t")
		size, _ := strconv.ParseInt(about[strings.LastIndexByte(about, ' ')+1:], 10, 64) // a folder has none
		total += size
	}
	if total > s.limits.size {
		return fmt.Errorf("its files have more than %s, which is the limit; name a folder of it with //DIR",
			humanize.IBytes(uint64(s.limits.size)))
	}
	return nil
}

// checkOut makes dir hold a tree. By the index, git knows which files of an earlier one to remove.
func (s *Source) checkOut(ctx context.Context, tree, dir, index string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	_ = os.Remove(s.file(index + ".lock")) // of a git that was stopped
	env := []string{"GIT_WORK_TREE=" + dir, "GIT_INDEX_FILE=" + s.file(index)}
	args := []string{"read-tree", "--reset", "-u", "--no-sparse-checkout", "--no-recurse-submodules", tree}
	_, err := s.run(ctx, env, mostOutput, args)
	return err
}

// seal makes the files of a copy read-only, and refuses one with a link that leads to nothing within it.
func seal(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case entry.Type().IsRegular():
			return root.Chmod(name, 0o400)
		}
		if _, err := root.Stat(name); err != nil {
			return fmt.Errorf("%q is a link that leads out of its folder, or to nothing", name)
		}
		return nil
	})
}
