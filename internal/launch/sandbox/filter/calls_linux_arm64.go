package filter

import "golang.org/x/sys/unix"

const (
	auditArch       = unix.AUDIT_ARCH_AARCH64
	firstUnassigned = unix.SYS_KEXEC_FILE_LOAD + 1
)

// olderMetadataCalls is empty: arm64 has these calls only in their "at" form.
func olderMetadataCalls() []uint32 { return nil }

func olderOpening() []rule { return nil }
