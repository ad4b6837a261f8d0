package workspace

// FromRoot returns a path as code scanning wants it: from the repository's root, with slashes.
func FromRoot(path string) string { return fromRoot(path) }
