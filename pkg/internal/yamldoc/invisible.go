package yamldoc

import (
	"bytes"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/runenames"
)

// isInvisible selects what looks like a space or like nothing, but is text to YAML.
func isInvisible(r rune) bool {
	return r > unicode.MaxASCII && unicode.In(r, unicode.Zs, unicode.Cf, unicode.Other_Default_Ignorable_Code_Point)
}

// isJoiner selects those that belong within words of some scripts.
func isJoiner(r rune) bool { return r == '\u200c' || r == '\u200d' }

// describeInvisible names a character, and says what to do about it.
func describeInvisible(r rune) (name, remedy string) {
	name, remedy = strings.ToLower(runenames.Name(r)), "remove it"
	switch {
	case r == '\ufeff':
		name, remedy = "byte order mark", "remove it; it comes of joining files that each start with one"
	case unicode.Is(unicode.Zs, r):
		remedy = "replace it with a plain space"
	}
	if strings.IndexAny(name, "aeiou") == 0 {
		return "an " + name, remedy
	}
	return "a " + name, remedy
}

// checkInvisible refuses an invisible character that changes what the children
// of a map or list mean. In quotes it is taken as meant.
func (e *expander) checkInvisible(parent *yaml.Node) {
	for i, node := range parent.Content {
		if node.Kind != yaml.ScalarNode || node.Style != 0 || !strings.ContainsFunc(node.Value, isInvisible) {
			continue
		}
		inMap := parent.Kind == yaml.MappingNode
		what, found := "value", misplacedIn(node.Value, !inMap || i%2 == 0 || parent.Content[i-1].Line != node.Line)
		if inMap && i%2 == 0 {
			if what = "key"; found == 0 {
				found = invisibleInKey(node.Value)
			}
		}
		if found != 0 {
			name, remedy := describeInvisible(found)
			e.problems.Add(e.at(node), fmt.Sprintf("the %s has %s (%U)", what, name, found), remedy+", or quote the "+what+" if it is meant")
		}
	}
}

func invisibleInKey(key string) rune {
	return firstOf(key, func(r rune) bool { return isInvisible(r) && !isJoiner(r) })
}

// CheckKey refuses an invisible character in a key that comes from elsewhere than a file.
func CheckKey(key string) error {
	if found := invisibleInKey(key); found != 0 {
		name, _ := describeInvisible(found)
		return fmt.Errorf("a key has %s (%U)", name, found)
	}
	return nil
}

// misplacedIn finds an invisible character at either end of text, or before what looks like a comment. Where an entry
// could start, it also finds one that keeps "key: value" or "- item" from being that.
func misplacedIn(text string, mayBeEntry bool) rune {
	first, _ := utf8.DecodeRuneInString(text)
	last, _ := utf8.DecodeLastRuneInString(text)
	before := text[:strings.IndexFunc(text, isInvisible)]
	switch {
	case isInvisible(first):
		return first
	case mayBeEntry && (before == "-" || (strings.HasSuffix(before, ":") && !strings.Contains(before, " "))):
		return firstOf(text, isInvisible)
	case isInvisible(last):
		return last
	case strings.HasPrefix(strings.TrimLeftFunc(text[len(before):], isInvisible), "#"):
		return firstOf(text, isInvisible)
	}
	return 0
}

// firstOf returns 0 if no character of text is wanted.
func firstOf(text string, wanted func(rune) bool) rune {
	for _, r := range text {
		if wanted(r) {
			return r
		}
	}
	return 0
}

// CheckUnseen finds in a user's file, which another program will parse, what
// that program would misread in silence or blame on something else: invisible
// characters, Git's conflict markers, and more than the limits.
func CheckUnseen(name string, data []byte) error {
	text := Normalize(data)
	for _, check := range []func(string, []byte) error{CheckConflict, CheckLimits, CheckInvisible, checkPasted} {
		if err := check(name, text); err != nil {
			return err
		}
	}
	return nil
}

// CheckInvisible is the first of those checks alone, for text that came from Text.
func CheckInvisible(name string, text []byte) error {
	if !bytes.ContainsFunc(text, isInvisible) {
		return nil
	}
	roots, _ := salvage(name, text) // the limits are another check
	check := expander{file: name}
	for _, root := range roots {
		Visit(root, check.checkInvisible)
	}
	return check.problems.Err()
}
