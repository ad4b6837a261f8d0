//go:build linux && (amd64 || arm64)

// Package filter holds the seccomp policy of a confined server: which system calls
// are refused, and which wait for the supervisor. Files are Landlock's business.
package filter

import (
	"fmt"
	"math"
	"runtime"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// Offsets into struct seccomp_data.
const (
	numberOffset = 0
	archOffset   = 4
	argsOffset   = 16
)

// A verdict is what the filter returns to the kernel.
type verdict uint32

const (
	allow   verdict = unix.SECCOMP_RET_ALLOW
	ask     verdict = unix.SECCOMP_RET_USER_NOTIF
	kill    verdict = unix.SECCOMP_RET_KILL_PROCESS
	pretend verdict = unix.SECCOMP_RET_ERRNO // succeed, and do nothing
)

func fail(errno unix.Errno) verdict { return unix.SECCOMP_RET_ERRNO | verdict(errno) }

// A rule gives its verdict on a call whose arguments pass all its tests.
// The first rule that applies wins, and a call to which none applies is allowed.
type rule struct {
	call    uint32
	verdict verdict
	tests   []test
}

func when(call uint32, v verdict, tests ...test) rule { return rule{call, v, tests} }

func each(v verdict, calls ...uint32) []rule {
	rules := make([]rule, len(calls))
	for i, call := range calls {
		rules[i] = when(call, v)
	}
	return rules
}

// A test looks at the low 32 bits of an argument. The kernel ignores the high
// bits of every argument that is tested here, so they must not change a verdict.
type test struct {
	arg, mask uint32
	compare   bpf.JumpTest
	value     uint32
}

func is(arg, value uint32) test           { return masked(arg, math.MaxUint32, value) }
func masked(arg, mask, value uint32) test { return test{arg, mask, bpf.JumpEqual, value} }
func hasAny(arg, bits uint32) test        { return test{arg, bits, bpf.JumpNotEqual, 0} }

// compile returns the program for rules.
func compile(rules []rule) []bpf.Instruction {
	program := []bpf.Instruction{
		// Another architecture numbers its calls in another way.
		load(archOffset),
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: auditArch, SkipTrue: 1},
		bpf.RetConstant{Val: uint32(kill)},
		// Calls newer than the policy seem not to exist. So do those of x32, which set a high bit.
		load(numberOffset),
		bpf.JumpIf{Cond: bpf.JumpLessThan, Val: firstUnassigned, SkipTrue: 3},
		bpf.JumpIf{Cond: bpf.JumpLessThan, Val: firstShared, SkipTrue: 1},
		bpf.JumpIf{Cond: bpf.JumpLessOrEqual, Val: newestCall, SkipTrue: 1},
		bpf.RetConstant{Val: uint32(fail(unix.ENOSYS))},
	}
	for _, r := range rules {
		body := r.body()
		program = append(program, bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: r.call, SkipTrue: uint8(len(body))})
		program = append(program, body...)
	}
	return append(program, bpf.RetConstant{Val: uint32(allow)})
}

// body returns the verdict, or falls through with the call's number loaded again.
func (r rule) body() []bpf.Instruction {
	const testLength = 3
	var body []bpf.Instruction
	for i, t := range r.tests {
		pastVerdict := (len(r.tests)-1-i)*testLength + 1
		body = append(body,
			load(argsOffset+8*t.arg), // both architectures are little-endian
			bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: t.mask},
			bpf.JumpIf{Cond: t.compare, Val: t.value, SkipFalse: uint8(pastVerdict)},
		)
	}
	body = append(body, bpf.RetConstant{Val: uint32(r.verdict)})
	if len(r.tests) > 0 {
		body = append(body, load(numberOffset))
	}
	return body
}

func load(offset uint32) bpf.Instruction { return bpf.LoadAbsolute{Off: offset, Size: 4} }

// Install binds the calling thread, and all that it executes or starts, and returns the
// descriptor on which its questions arrive. signalsScoped says that Landlock guards signals.
func Install(signalsScoped bool) (listener int, err error) {
	assembled, err := bpf.Assemble(compile(policy(signalsScoped)))
	if err != nil {
		return -1, fmt.Errorf("assembling the seccomp filter: %w", err)
	}
	code := make([]unix.SockFilter, len(assembled))
	for i, in := range assembled {
		code[i] = unix.SockFilter{Code: in.Op, Jt: in.Jt, Jf: in.Jf, K: in.K}
	}
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	// Once the supervisor has taken a question, no signal may restart the call that it is carrying out.
	const flags = unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags,
		uintptr(unsafe.Pointer(&program)))
	runtime.KeepAlive(code)
	switch errno {
	case 0:
		return int(fd), nil
	case unix.EBUSY:
		return -1, fmt.Errorf("another program already supervises system calls here, as WSL2 and some containers do; "+
			"run mcpctl outside it: %w", errno)
	default:
		return -1, fmt.Errorf("installing the seccomp filter: %w", errno)
	}
}

// Available returns an error if the kernel cannot pass calls to a supervisor.
func Available() error {
	action := uint32(ask)
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_GET_ACTION_AVAIL, 0, uintptr(unsafe.Pointer(&action)))
	if errno != 0 {
		return fmt.Errorf("this kernel has no seccomp filters; use one built with CONFIG_SECCOMP_FILTER: %w", errno)
	}
	return nil
}
