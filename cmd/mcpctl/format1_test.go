package main

import "testing"

// testdata/format1/goclient is the example as the release of format 1 had it, and is never edited.
func TestAProgramOfFormat1StillRuns(t *testing.T) {
	t.Parallel()
	expect(t, goCommand(t, ".", "run", "./testdata/format1/goclient"), "Hello, mcpctl ")
}
