package watch_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/mcpctl/mcpctl/internal/file/watch"
)

func TestAChangeOfTheSameSizeAndTimeIsSeen(t *testing.T) {
	write := func(path, content string) error {
		then := time.Unix(1e9, 0)
		return errors.Join(os.WriteFile(path, []byte(content), 0o666), os.Chtimes(path, then, then))
	}
	for name, change := range map[string]func(path string) error{
		"in place":    func(path string) error { return write(path, "new") },
		"by a rename": func(path string) error { return errors.Join(write(path+"~", "new"), os.Rename(path+"~", path)) },
		"removed":     os.Remove,
	} {
		// A young file is compared by content, and an older one by its stamp.
		for _, age := range []time.Duration{0, 150 * time.Millisecond} {
			path := filepath.Join(t.TempDir(), "file")
			if err := write(path, "old"); err != nil {
				t.Fatal(err)
			}
			time.Sleep(age)
			mark := watch.File(path)
			if mark.Changed() {
				t.Errorf("%s, after %s: a change was made up", name, age)
			}
			if err := change(path); err != nil || !mark.Changed() {
				t.Errorf("%s, after %s: the change was missed (%v)", name, age, err)
			}
		}
	}
}
