package stage

// NotStarted begins what a stage writes to stderr if it does not execute the server.
const NotStarted = "mcpctl: the sandbox did not start the server:"
