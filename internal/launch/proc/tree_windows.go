package proc

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A tree is a job object, which ends its processes when its handle is closed.
type tree struct{ job windows.Handle }

func startTree(cmd *exec.Cmd) (*tree, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if ext := strings.ToLower(filepath.Ext(cmd.Path)); ext == ".cmd" || ext == ".bat" {
		system, err := windows.GetSystemDirectory()
		if err != nil {
			return nil, err
		}
		cmd.SysProcAttr.CmdLine, err = batchCommandLine(cmd.Args)
		if err != nil {
			return nil, err
		}
		cmd.Path = filepath.Join(system, "cmd.exe")
	}

	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(job))
	}
	var assigned error
	err = cmd.Process.WithHandle(func(process uintptr) {
		assigned = windows.AssignProcessToJobObject(job, windows.Handle(process))
	})
	if err := errors.Join(err, assigned); err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait(), windows.CloseHandle(job))
	}
	return &tree{job}, nil
}

// A job knows its members, and Windows has no SIGTERM: the end of input is the only warning.
func (t *tree) survey()             {}
func (t *tree) allow(time.Duration) {}
func (t *tree) idle() bool          { return false }
func (t *tree) terminate() bool     { return false }
func (t *tree) alive() bool         { return false }
func (t *tree) kill()               { _ = windows.CloseHandle(t.job) }
