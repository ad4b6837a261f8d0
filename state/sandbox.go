package state

// A Sandbox is all that a child may do beyond running. The zero value grants nothing more.
type Sandbox struct {
	// Read and Write are files and folders. They start at the launch's Dir, or with ~ at the user's home.
	// Write includes reading.
	Read  []Template `json:"read,omitempty"`
	Write []Template `json:"write,omitempty"`
	// Hosts are NAME or NAME:PORT, where a name may start with "*.".
	Hosts []string `json:"hosts,omitempty"`
	// Optional lets the child run unconfined on a system other than Linux. It is required = false.
	Optional bool `json:"optional,omitzero"`
}
