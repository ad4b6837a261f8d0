//go:build linux && (amd64 || arm64)

package filter

import (
	"encoding/binary"
	"testing"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// judge runs the filter on a call. The machine loads big-endian words, so each is laid out that way.
func judge(t *testing.T, scoped bool, arch, call uint32, args []uint64) verdict {
	t.Helper()
	machine, err := bpf.NewVM(compile(policy(scoped)))
	if err != nil {
		t.Fatal(err)
	}
	data := make([]byte, argsOffset+6*8)
	binary.BigEndian.PutUint32(data[numberOffset:], call)
	binary.BigEndian.PutUint32(data[archOffset:], arch)
	for i, arg := range args {
		binary.BigEndian.PutUint32(data[argsOffset+8*i:], uint32(arg))
		binary.BigEndian.PutUint32(data[argsOffset+8*i+4:], uint32(arg>>32))
	}
	result, err := machine.Run(data)
	if err != nil {
		t.Fatal(err)
	}
	return verdict(result)
}

func TestVerdicts(t *testing.T) {
	const high, x32 = 1 << 32, 0x40000000
	denied := fail(unix.EACCES)
	for name, test := range map[string]struct {
		call uint32
		args []uint64
		want verdict
	}{
		"read":            {unix.SYS_READ, nil, allow},
		"x32":             {x32 | unix.SYS_CONNECT, nil, fail(unix.ENOSYS)},
		"a newer call":    {unix.SYS_SETXATTRAT, nil, fail(unix.ENOSYS)},
		"a free number":   {firstUnassigned, nil, fail(unix.ENOSYS)},
		"a shared call":   {unix.SYS_CLOSE_RANGE, nil, allow},
		"SIGIO":           {unix.SYS_FCNTL, []uint64{3, unix.F_SETFL, unix.O_ASYNC}, fail(unix.EPERM)},
		"other flags":     {unix.SYS_FCNTL, []uint64{3, unix.F_SETFL, unix.O_NONBLOCK}, allow},
		"TCP":             {unix.SYS_SOCKET, []uint64{unix.AF_INET6, unix.SOCK_STREAM | unix.SOCK_CLOEXEC}, allow},
		"UDP":             {unix.SYS_SOCKET, []uint64{unix.AF_INET, unix.SOCK_DGRAM}, ask},
		"SCTP":            {unix.SYS_SOCKET, []uint64{unix.AF_INET, unix.SOCK_STREAM, unix.IPPROTO_SCTP}, denied},
		"ping":            {unix.SYS_SOCKET, []uint64{unix.AF_INET, unix.SOCK_DGRAM, unix.IPPROTO_ICMP}, denied},
		"vsock":           {unix.SYS_SOCKET, []uint64{unix.AF_VSOCK, unix.SOCK_STREAM}, denied},
		"a stream pair":   {unix.SYS_SOCKETPAIR, []uint64{unix.AF_UNIX, unix.SOCK_STREAM}, allow},
		"a raw pair":      {unix.SYS_SOCKETPAIR, []uint64{unix.AF_UNIX, unix.SOCK_RAW}, denied},
		"sendmsg":         {unix.SYS_SENDMSG, []uint64{3, 0, unix.MSG_NOSIGNAL}, allow},
		"Fast Open":       {unix.SYS_SENDMSG, []uint64{3, 0, unix.MSG_FASTOPEN | unix.MSG_OOB}, fail(unix.EOPNOTSUPP)},
		"a padded ioctl":  {unix.SYS_IOCTL, []uint64{0, high | unix.TIOCSTI}, fail(unix.ENOTTY)},
		"a thread":        {unix.SYS_CLONE, []uint64{unix.CLONE_VM | unix.CLONE_THREAD}, allow},
		"clone3":          {unix.SYS_CLONE3, nil, fail(unix.ENOSYS)},
		"another filter":  {unix.SYS_SECCOMP, []uint64{1, unix.SECCOMP_FILTER_FLAG_TSYNC}, allow},
		"a listener":      {unix.SYS_SECCOMP, []uint64{1, unix.SECCOMP_FILTER_FLAG_NEW_LISTENER}, fail(unix.EPERM)},
		"its own limits":  {unix.SYS_PRLIMIT64, nil, allow},
		"a user's nice":   {unix.SYS_SETPRIORITY, []uint64{unix.PRIO_USER}, fail(unix.EPERM)},
		"a signal":        {unix.SYS_KILL, []uint64{2}, ask},
		"a file's owner":  {unix.SYS_FCNTL, []uint64{3, unix.F_SETOWN}, fail(unix.EPERM)},
		"another command": {unix.SYS_FCNTL, []uint64{3, unix.F_GETFL}, allow},
	} {
		if got := judge(t, false, auditArch, test.call, test.args); got != test.want {
			t.Errorf("%s: got %#x, want %#x", name, got, test.want)
		}
	}
	if got := judge(t, true, auditArch, unix.SYS_KILL, nil); got != allow {
		t.Errorf("a signal that Landlock guards: got %#x", got)
	}
	if got := judge(t, true, unix.AUDIT_ARCH_I386, unix.SYS_READ, nil); got != kill {
		t.Errorf("another architecture: got %#x", got)
	}
}
