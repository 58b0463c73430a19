package redact

// IsHarmless reports whether the value that was set at key may be repeated: it is short or reads like a name, and key is no password's.
func IsHarmless(key, value string) bool {
	far := reachOf(key, value)
	return far == 0 || (far == inQuotation && !secretKey.MatchString(key))
}
