package testserver

import "syscall"

func detached(detach bool) *syscall.SysProcAttr { return &syscall.SysProcAttr{HideWindow: detach} }
