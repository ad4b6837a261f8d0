package supervisor

import "golang.org/x/sys/unix"

// decodeOlderChange finds none: arm64 has these calls only in their "at" form.
func decodeOlderChange(*call) (place, change, error) { return place{}, nil, unix.ENOSYS }
