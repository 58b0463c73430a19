package diff

import (
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const (
	randomMask = "(differs on each render)"
	// chanceLength is the most characters in which two random values are taken to agree by chance.
	chanceLength = 5
)

// A certificate, a long run of base64 with its padding, and a time of day are never split, since
// two renders agree in parts of them that a later render does not share.
const (
	pemBlock  = `-----BEGIN (?s:.*?)-----END [A-Z ]+-----`
	base64Run = `[[:alnum:]+/]{64,}=*`
	timeOfDay = `\d\d:\d\d:\d\d(?:[^=\n]{0,30} m=\+[\d.]+)?`
)

// Texts are compared by lines, then by words, which hold all of base64's and a UUID's characters, and at last by tokens.
var (
	linePattern  = regexp.MustCompile(`(?:` + pemBlock + `|[^\n])+`)
	wordPattern  = regexp.MustCompile(pemBlock + `|(?:` + base64Run + `|` + timeOfDay + `|[\w+/.-])+`)
	tokenPattern = regexp.MustCompile(pemBlock + `|` + base64Run + `|(?:` + timeOfDay + `|[[:alnum:]])+|(?s:.)`)
)

// renders are a value from the first and the second render of one side.
type renders[T any] [2]T

// maskRandom returns the first render of each side with a mask on what is random. It looks at both sides
// together, so that what two renders share by chance on one side does not pass for a change.
func maskRandom(old, current renders[any]) (before, after any) {
	if reflect.DeepEqual(old[0], old[1]) && reflect.DeepEqual(current[0], current[1]) {
		return old[0], current[0]
	}
	if a, b, ok := allOf[map[string]any](old, current); ok {
		return maskMaps(a, b)
	} else if a, b, ok := allOf[[]any](old, current); ok && len(a[0]) == len(a[1]) && len(a[1]) == len(b[0]) && len(b[0]) == len(b[1]) {
		oldItems, newItems := make([]any, len(a[0])), make([]any, len(a[0]))
		for i := range oldItems {
			oldItems[i], newItems[i] = maskRandom(renders[any]{a[0][i], a[1][i]}, renders[any]{b[0][i], b[1][i]})
		}
		return oldItems, newItems
	} else if a, b, ok := allOf[string](old, current); ok {
		return maskTexts(a, b)
	}
	if reflect.DeepEqual(old, current) || (isShortScalar(old[0]) && isShortScalar(current[0])) {
		return randomMask, randomMask
	}
	before, _ = maskRandom(old, old)
	after, _ = maskRandom(current, current)
	return before, after
}

func allOf[T any](old, current renders[any]) (a, b renders[T], ok bool) {
	var are [4]bool
	for i := range old {
		a[i], are[i] = old[i].(T)
		b[i], are[i+2] = current[i].(T)
	}
	return a, b, !slices.Contains(are[:], false)
}

func isShortScalar(value any) bool {
	switch value.(type) {
	case nil, map[string]any, []any:
		return false
	}
	return len(fmt.Sprint(value)) <= chanceLength
}

func maskMaps(old, current renders[map[string]any]) (before, after map[string]any) {
	before, after = maps.Clone(old[0]), maps.Clone(current[0])
	for _, key := range slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after)) {
		a, b := maskRandom(renders[any]{old[0][key], old[1][key]}, renders[any]{current[0][key], current[1][key]})
		if _, has := before[key]; has {
			before[key] = a
		}
		if _, has := after[key]; has {
			after[key] = b
		}
	}
	return before, after
}

func maskTexts(old, current renders[string]) (before, after string) {
	// A chart that lists a map's keys unsorted gives the same characters in any order.
	sorted := func(text string) string { return string(slices.Sorted(slices.Values([]byte(text)))) }
	if first := sorted(old[0]); first == sorted(old[1]) && first == sorted(current[0]) && first == sorted(current[1]) {
		return randomMask, randomMask
	}
	return maskParts(old, current, linePattern, wordPattern)
}

// maskParts splits the texts into what the first pattern matches, and goes on with the others in each such part.
func maskParts(old, current renders[string], patterns ...*regexp.Regexp) (before, after string) {
	if old[0] == old[1] && current[0] == current[1] {
		return old[0], current[0]
	} else if len(patterns) == 0 {
		return maskMiddle(old, current)
	}
	first, finer := patterns[0], patterns[1:]
	oldParts, oldGaps, oldLinesUp := split(old, first)
	newParts, newGaps, newLinesUp := split(current, first)
	switch {
	case !oldLinesUp || !newLinesUp:
		return maskMiddle(old, current)
	case !slices.Equal(oldGaps, newGaps):
		before, _ = maskParts(old, old, patterns...)
		after, _ = maskParts(current, current, patterns...)
		return before, after
	}
	oldPieces, newPieces := []string{oldGaps[0]}, []string{oldGaps[0]}
	for i := range oldParts {
		a, b := maskParts(oldParts[i], newParts[i], finer...)
		oldPieces, newPieces = append(oldPieces, a, oldGaps[i+1]), append(newPieces, b, oldGaps[i+1])
	}
	return strings.Join(oldPieces, ""), strings.Join(newPieces, "")
}

// split returns what pattern matches in both renders, and what lies around that, if that is the same in both.
func split(texts renders[string], pattern *regexp.Regexp) (parts []renders[string], gaps []string, linesUp bool) {
	var around, matched renders[[]string]
	for i, text := range texts {
		end := 0
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			around[i], matched[i], end = append(around[i], text[end:match[0]]), append(matched[i], text[match[0]:match[1]]), match[1]
		}
		around[i] = append(around[i], text[end:])
	}
	if !slices.Equal(around[0], around[1]) {
		return nil, nil, false
	}
	for i := range matched[0] {
		parts = append(parts, renders[string]{matched[0][i], matched[1][i]})
	}
	return parts, around[0], true
}

// maskMiddle keeps as many tokens at the start and at the end as stay put on both sides.
// It also keeps what lies between on a side where that is fixed, and too long to be so by chance.
func maskMiddle(old, current renders[string]) (before, after string) {
	var tokens [4][]string
	for i, text := range []string{old[0], old[1], current[0], current[1]} {
		tokens[i] = tokenPattern.FindAllString(text, -1)
	}
	shortest := min(len(tokens[0]), len(tokens[1]), len(tokens[2]), len(tokens[3]))
	staysPut := func(pick func([]string) string) bool {
		return pick(tokens[0]) == pick(tokens[1]) && pick(tokens[2]) == pick(tokens[3])
	}
	head, tail := 0, 0
	for head < shortest && staysPut(func(all []string) string { return all[head] }) {
		head++
	}
	for head+tail < shortest && staysPut(func(all []string) string { return all[len(all)-1-tail] }) {
		tail++
	}
	masked := func(side renders[string], all []string) string {
		if side[0] == side[1] && len(strings.Join(all[head:len(all)-tail], "")) > chanceLength {
			return side[0]
		}
		return strings.Join(all[:head], "") + randomMask + strings.Join(all[len(all)-tail:], "")
	}
	return masked(old, tokens[0]), masked(current, tokens[2])
}
