package credential

import (
	"encoding/asn1"
	"encoding/base64"
	"strings"
)

const base64Alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

// holdsPrivateKey wants a body after the first line, since documentation often quotes that line alone.
func holdsPrivateKey(text string) bool {
	for _, label := range []string{"PRIVATE KEY-----", "PRIVATE KEY BLOCK-----"} {
		for at := range indexes(text, label) {
			after := text[at+len(label):]
			if strings.Contains(text[max(at-30, 0):at], "-----BEGIN") && startsWithBody(after) && !isShortened(after, isCommented(text, at)) {
				return true
			}
		}
	}
	return false
}

func startsWithBody(text string) bool {
	body := strings.TrimLeft(strings.TrimPrefix(strings.TrimPrefix(text, `\r`), `\n`), " \t\r\n#")
	if body == "" || !strings.ContainsRune(base64Alphabet, rune(body[0])) {
		return false
	}
	// A sentence may follow that line too. A body is one word, a long one, or a header such as Proc-Type.
	word, rest, _ := strings.Cut(upTo(body, "\r\n\\"), " ")
	isSentence := len(word) < shortestToken && !strings.HasSuffix(word, ":") && strings.Trim(rest, " -") != "" && !strings.HasPrefix(rest, "-----END")
	return !isSentence && (strings.ContainsAny(text[:len(text)-len(body)], "\n\\") || strings.Contains(body, "-----END"))
}

// isShortened reports whether the body with which text starts is an example: a few
// lines with dots for the rest or, in a comment, less than the smallest key.
func isShortened(text string, inComment bool) bool {
	const smallestKey, fewLines = 60, 400
	block, _, isClosed := strings.Cut(text[:min(len(text), nearby)], "-----END")
	if !isClosed {
		block = block[:min(len(block), fewLines/2)]
	}
	body := strings.Map(func(r rune) rune {
		if strings.ContainsRune(base64Alphabet, r) {
			return r
		}
		return -1
	}, strings.ReplaceAll(block, `\n`, ""))
	der, _ := base64.RawStdEncoding.DecodeString(body) // as far as it goes
	var key asn1.RawValue
	if _, err := asn1.Unmarshal(der, &key); err == nil && key.Tag == asn1.TagSequence && len(body) >= smallestKey {
		return false
	}
	hasDots := strings.Contains(block, "...") || strings.Contains(block, "…")
	return (hasDots && len(body) < fewLines) || (inComment && isClosed && len(body) < smallestKey)
}
