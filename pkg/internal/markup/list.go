package markup

import (
	"fmt"
	"strings"
)

// FirstFew lists the start of what may be a long list.
func FirstFew[T any](items []T) string {
	const few = 3
	return Abridged(items, few)
}

// Abridged lists at most so many items, and counts the rest.
func Abridged[T any](items []T, most int) string {
	texts := make([]string, min(len(items), most))
	for i := range texts {
		texts[i] = fmt.Sprint(items[i])
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(texts, ", "), len(items)-most)
	}
	return strings.Join(texts, ", ")
}
