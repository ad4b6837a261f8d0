package audit

import "os"

// lock does nothing: a lock on Windows would keep readers out too. Each record is still one append.
func lock(*os.File) (unlock func(), err error) { return func() {}, nil }
