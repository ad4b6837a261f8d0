package atomicfile

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// lock opens a file that no other process can then open, since Windows cannot lock a folder.
// Windows deletes the file when it is closed, also if the process is killed.
func lock(ctx context.Context, dir string) (unlock func(), err error) {
	name, err := windows.UTF16PtrFromString(filepath.Join(dir, ".mcpctl.flock"))
	if err != nil {
		return nil, err
	}
	// A file that is being deleted gives the same error as a folder that may not be written, but only for a moment.
	const mostDenials = 200
	for denials := 0; ; {
		file, err := windows.CreateFile(name, windows.GENERIC_WRITE|windows.DELETE, 0, nil, windows.OPEN_ALWAYS,
			windows.FILE_FLAG_DELETE_ON_CLOSE|windows.FILE_FLAG_OPEN_REPARSE_POINT, 0)
		switch {
		case err == nil:
			return func() { _ = windows.CloseHandle(file) }, nil
		case errors.Is(err, windows.ERROR_SHARING_VIOLATION), errors.Is(err, windows.ERROR_DELETE_PENDING):
			denials = 0
		case errors.Is(err, windows.ERROR_ACCESS_DENIED) && denials < mostDenials:
			denials++
		default:
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(poll):
		}
	}
}
