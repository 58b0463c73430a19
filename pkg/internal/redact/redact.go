// Package redact keeps secrets out of messages. Whatever reads a setting notes
// its value, and whatever prints a message passes it through Text.
package redact

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

const mask = "***"

// reach says where in a message a value is masked. One that is short or an
// ordinary word would otherwise blot out the message's own words.
type reach int

const (
	// inQuotation is as a whole word, and only in what a template or Kustomize says.
	inQuotation reach = iota + 1
	asWord
	anywhere
)

// notebook holds the values to mask.
type notebook struct {
	mutex  sync.Mutex
	values map[string]reach
	// settings are pairs of a whole setting and its masked form.
	settings []string
}

var noted notebook //nolint:gochecknoglobals // like standard error, which it guards, it belongs to the process

// Start makes Note count. A program that prints no messages of ours never calls it, and keeps no secret here.
func Start() {
	noted.mutex.Lock()
	defer noted.mutex.Unlock()
	noted.values, noted.settings = map[string]reach{}, nil
}

// Note has Text mask the value that was set at key.
func Note(key, value string) {
	noted.mutex.Lock()
	defer noted.mutex.Unlock()
	if noted.values == nil {
		return
	}
	far := reachOf(key, value)
	if far == 0 {
		return
	}
	for _, form := range formsOf(value) {
		noted.values[form] = max(noted.values[form], far)
	}
	// A message may quote one line of many.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); reachOf("", line) == anywhere {
			noted.values[line] = anywhere
		}
	}
}

// formsOf returns the ways in which a template may print value.
func formsOf(value string) []string {
	inJSON, _ := json.Marshal(value) // any string can be
	forms := []string{
		value, escaped(value), string(inJSON[1 : len(inJSON)-1]), strings.ReplaceAll(value, "'", "''"), url.QueryEscape(value),
		base64.StdEncoding.EncodeToString([]byte(value)),
	}
	// To Helm a number from a values file is a float.
	if number, err := strconv.ParseInt(value, 10, 64); err == nil {
		forms = append(forms, fmt.Sprint(float64(number)))
	}
	return forms
}

// NoteSetting is Note for a setting that a message may quote whole, where even the shortest value is masked.
func NoteSetting(target, value string) {
	Note(target, value)
	noted.mutex.Lock()
	defer noted.mutex.Unlock()
	if noted.values != nil && value != "" {
		for _, form := range []string{target + "=" + value, escaped(target + "=" + value)} {
			noted.settings = append(noted.settings, form, target+"="+mask)
		}
	}
}

func escaped(text string) string {
	quoted := strconv.Quote(text)
	return quoted[1 : len(quoted)-1]
}

var (
	// ordinary is a name, a path or a version, as messages are full of.
	ordinary = regexp.MustCompile(`^(?:[A-Za-z][a-z]{0,14}|v?\d{1,4})(?:[-./_:](?:[a-z]{1,15}\d{0,3}|\d{1,4}))*$`)
	// commonplace is a short value that a chart's own sentence may well hold.
	commonplace = regexp.MustCompile(`^(?:[a-z]+|\d\d?|\W+|.)$`)
	// position is what comes before the number of a line or a column.
	position  = regexp.MustCompile(`\.(?:ya?ml|tpl|txt)(?::\d+)?:$`)
	secretKey = regexp.MustCompile(`(?i)(?:pass(?:word|wd|phrase)?|pwd?|secret|token|credentials?|(?:api|access|secret|private|license)_?key)$`)
	// quotation runs from where a template or Kustomize starts to speak to our remedy.
	quotation = regexp.MustCompile(`(?s)(?:executing "|execution error|template error: |kustomize: ).*?(?:\n\s*fix: |$)`)
	// operand is how Go's templates quote a value, however short.
	operand = regexp.MustCompile(`(can't iterate over) (?:a scalar|[^\n]*)`)
)

func reachOf(key, value string) reach {
	const shortest, distinctive = 4, 8
	length := len(strings.TrimSpace(value))
	isOrdinary, isSecret := ordinary.MatchString(value), secretKey.MatchString(key)
	switch {
	case length == 0 || slices.Contains([]string{"true", "false", "null"}, value):
		return 0
	case length < shortest && !isSecret && commonplace.MatchString(value):
		return 0
	case length < shortest:
		return inQuotation
	case !isOrdinary && len(value) >= distinctive:
		return anywhere
	case isSecret && (!isOrdinary || len(value) > distinctive):
		return asWord
	}
	return inQuotation
}

// Text returns a message without the noted values, and without the passwords and tokens of its URLs.
func Text(message string) string {
	noted.mutex.Lock()
	defer noted.mutex.Unlock()
	message = URLs(strings.NewReplacer(noted.settings...).Replace(message))
	message = operand.ReplaceAllString(message, "$1 a scalar")
	// The longest first, since one may hold another.
	for _, value := range slices.SortedFunc(maps.Keys(noted.values), func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) }) {
		switch noted.values[value] {
		case anywhere:
			message = strings.ReplaceAll(message, value, mask)
		case asWord:
			message = maskWord(message, value)
		case inQuotation:
			message = quotation.ReplaceAllStringFunc(message, func(quoted string) string { return maskWord(quoted, value) })
		}
	}
	return message
}

// maskWord passes over word where it is part of a longer name, a path or a position.
func maskWord(text, word string) string {
	isLetter := func(r rune, _ int) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	const joiners = "-./_"
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, word)
		if out.WriteString(before); !found {
			return out.String()
		}
		if position.MatchString(out.String()) ||
			isLetter(utf8.DecodeLastRuneInString(strings.TrimRight(out.String(), joiners))) || isLetter(utf8.DecodeRuneInString(strings.TrimLeft(after, joiners))) {
			out.WriteString(word)
		} else {
			out.WriteString(mask)
		}
		text = after
	}
}
