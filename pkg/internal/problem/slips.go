package problem

import (
	"strings"
	"unicode"
)

// Slips finds the name that a word misses by one slip of the finger: a letter that is missing, extra, wrong or misplaced.
// It is stricter than Nearest, so that a match is evidence of a mistake, and takes no longer among many names than among few.
type Slips struct{ byStem map[string][]string }

// NewSlips indexes names.
func NewSlips(names ...string) Slips {
	s := Slips{byStem: map[string][]string{}}
	for _, name := range names {
		for _, stem := range stems(name) {
			s.byStem[stem] = append(s.byStem[stem], name)
		}
	}
	return s
}

// Meant returns the name that a word is a slip for. It has none for one of the names, nor for a word that differs only in a number.
func (s Slips) Meant(word string) (meant string, found bool) {
	for _, stem := range stems(word) {
		for _, name := range s.byStem[stem] {
			if name == word {
				return "", false
			} else if !found && withoutDigits(name) != withoutDigits(word) {
				meant, found = name, true
			}
		}
	}
	return meant, found
}

// stems returns a word in lower case and, unless it is so short that anything is near, that without each of its letters.
func stems(word string) []string {
	const shortest = 4
	word = strings.ToLower(word)
	all := []string{word}
	for i := 0; len(word) >= shortest && i < len(word); i++ {
		all = append(all, word[:i]+word[i+1:])
	}
	return all
}

func withoutDigits(word string) string {
	return strings.Join(strings.FieldsFunc(word, unicode.IsDigit), "")
}
