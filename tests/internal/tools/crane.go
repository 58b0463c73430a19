package tools

// Crane copies images, and takes files out of them.
func Crane() Program { return conda("crane", "crane", "0.21.6", "version") }
