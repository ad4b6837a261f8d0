package filter

import "golang.org/x/sys/unix"

const (
	auditArch       = unix.AUDIT_ARCH_X86_64
	firstUnassigned = unix.SYS_UPROBE + 1
)

// olderMetadataCalls lists the calls that newer architectures have only in their "at" form.
func olderMetadataCalls() []uint32 {
	return []uint32{
		unix.SYS_CHMOD, unix.SYS_CHOWN, unix.SYS_LCHOWN, unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT,
	}
}

func olderOpening() []rule { return []rule{when(unix.SYS_OPEN, fail(unix.EACCES), withNoRight(1))} }
