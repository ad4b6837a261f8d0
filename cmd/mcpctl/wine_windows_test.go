//go:build wine

package main

import _ "unsafe" // for go:linkname

// Wine 8 lacks the call with which os.RemoveAll deletes, and says so in a way that Go does not expect.
// This is Go's own switch to the older call. It needs -ldflags=-checklinkname=0.
//
//go:linkname deletesTheOldWay internal/syscall/windows.TestDeleteatFallback
var deletesTheOldWay bool

func init() { deletesTheOldWay = true }
