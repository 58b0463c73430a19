package credential

import (
	"encoding/base64"
	"iter"
	"regexp"
	"strings"
	"unicode"
)

// InText returns the first credential in a value or in a file of settings. A line that is a comment counts as prose.
func InText(text string) Kind {
	if kind := scan(text, false); kind != "" {
		return kind
	}
	for at := range indexes(text, "=") {
		if assignsCredential(text, at) && !isCommented(text, at) {
			return Named
		}
	}
	for at := range indexes(text, "--") {
		if passesCredential(text, at) && !isCommented(text, at) {
			return Named
		}
	}
	return ""
}

// InProse is InText for documentation, which may show a shortened or made-up example.
func InProse(text string) Kind { return scan(text, true) }

func scan(text string, isProse bool) Kind {
	isExample := func(at int, secret string) bool { return (isProse || isCommented(text, at)) && isStub(secret) }
	if holdsPrivateKey(text) {
		return PrivateKey
	}
	for at := range indexes(text, "://") {
		if secret := secretOfURL(text[:at], text[at+len("://"):]); secret != "" && !isExample(at, secret) {
			return InURL
		}
	}
	for _, network := range []string{"@tcp(", "@unix("} {
		for at := range indexes(text, network) {
			if secret := passwordOfDSN(text[max(at-nearby, 0):at]); secret != "" && !isExample(at, secret) {
				return InURL
			}
		}
	}
	for at := range indexes(text, "Basic ") {
		login, _ := base64.StdEncoding.DecodeString(upTo(text[at+len("Basic "):], " \t\r\n\"'")) // most such words are none
		if match := basicLogin.FindSubmatch(login); match != nil && !isExample(at, string(match[1])) {
			return Token
		}
	}
	for start, end := range tokens(text) {
		if !isExample(start, text[start:min(end+len("..."), len(text))]) {
			return Token
		}
	}
	return ""
}

func indexes(text, part string) iter.Seq[int] {
	return func(yield func(int) bool) {
		for from := 0; ; from += len(part) {
			next := strings.Index(text[from:], part)
			if from += next; next < 0 || !yield(from) {
				return
			}
		}
	}
}

// nearby bounds how far from a match its context is read, so that one long line takes linear time.
const nearby = 1024

func isCommented(text string, at int) bool {
	line := text[max(at-nearby, 0):at]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	start := strings.TrimLeft(line, " \t")
	return strings.HasPrefix(start, "#") || strings.HasPrefix(start, ";") || strings.HasPrefix(start, "// ") || strings.Contains(line, " # ")
}

// upTo returns the start of text, up to the first of the characters in ends.
func upTo(text, ends string) string {
	if text = text[:min(len(text), nearby)]; strings.ContainsAny(text, ends) {
		return text[:strings.IndexAny(text, ends)]
	}
	return text
}

var (
	// login is the user, the password and the host. A password may hold a slash, but a number before one is a port.
	login = regexp.MustCompile(`^([^/:@?#\[]*)(?::([^/]*|\d*[^\d/][^@]*))?@([^@/]*)`)
	// basicLogin is what HTTP's Basic scheme encodes.
	basicLogin = regexp.MustCompile(`^[\w$@.-]{2,}:([ -~]{3,})$`)
	// variable stands for a password that a shell fills in.
	variable = regexp.MustCompile(`^\$([A-Za-z_]+$|[{(])`)
	// signedURL grants access to whoever has it.
	signedURL = regexp.MustCompile(`(?i)(?:[?&](?:[\w-]*signature|sig|key|code)=|^hooks\.slack\.com/services/\w+/\w+/)([\w%+/=-]{16,})`)
)

// secretOfURL returns the part of a URL that is secret, given the text on each side of its "://".
func secretOfURL(before, after string) string {
	after = upTo(after, " \t\r\n\"'`\\,")
	if !strings.ContainsAny(after, "@=") && !strings.HasPrefix(after, "hooks.") {
		return ""
	}
	if match := login.FindStringSubmatch(after); match != nil && !strings.HasPrefix(match[3], "sha256:") {
		user, password := match[1], match[2]
		if isSpeltOut(password) {
			return password
		} else if IsTokenUser(user, after[len(match[0]):], strings.HasSuffix(before, "ssh")) && !placeholder.MatchString(user) {
			return user
		}
	}
	if match := signedURL.FindStringSubmatch(after); match != nil && looksRandom(match[1]) {
		return match[1]
	}
	return ""
}

// passwordOfDSN takes the text before the @ of app:password@tcp(db)/app, as Go's MySQL driver has it.
func passwordOfDSN(before string) string {
	before = before[strings.LastIndexAny(before, " \t\r\n\"'`")+1:]
	if _, password, _ := strings.Cut(before, ":"); isSpeltOut(password) && !strings.HasPrefix(password, "//") {
		return password
	}
	return ""
}

func isSpeltOut(password string) bool {
	return password != "" && !placeholder.MatchString(password) && !variable.MatchString(password)
}

var (
	// argument is a flag, its value, quoted or bare, and the first character of the next word on the line.
	argument = regexp.MustCompile(`^--([\w.-]+)(?:[ \t]|\\\n)+(?:"([^"$\n]*)"|'([^'$\n]*)'|([^\s"'<>|&;#\x60-][^\s"'&;\x60]*)[ \t]*(\w?))`)
	// usageWord stands after a flag in a sentence or in a program's help.
	usageWord = regexp.MustCompile(`^([A-Z_]+|flag|option|arg|argument|parameter|string|value|instead)$|^[A-Za-z]+[.:]$|\.\.\.`)
)

// passesCredential reports whether the "--" at this index starts a flag that is followed by a credential.
func passesCredential(text string, at int) bool {
	if (at > 0 && isInWord(rune(text[at-1]))) || !isTelling(upTo(text[at:], " \t\n")) {
		return false
	}
	match := argument.FindStringSubmatch(text[at:min(at+nearby, len(text))])
	if match == nil {
		return false
	}
	bare := match[4]
	isInSentence := match[5] != "" && strings.TrimFunc(bare, unicode.IsLower) == ""
	return !isInSentence && !usageWord.MatchString(bare) && !expression.MatchString(bare) && place{}.after("--"+match[1]).holds(match[2]+match[3]+bare)
}

// expression is what a program assigns, where a file of settings has a value.
var expression = regexp.MustCompile(`[(\[$\\]|^[=~>]|[,)]$|^\w+(\.\w+)+$`)

// assignsCredential reports whether the "=" at this index gives a credential to a variable, a flag or a parameter.
func assignsCredential(text string, at int) bool {
	before := strings.TrimRight(text[max(at-nearby, 0):at], " ")
	lead := strings.TrimRightFunc(before, func(r rune) bool { return r == '.' || isInWord(r) })
	key, value := before[len(lead):], text[at+1:]
	if !isTelling(key) {
		return false
	} else if text[at-1] == ' ' {
		value = strings.TrimLeft(value, " ")
	}
	if strings.HasPrefix(value, `"`) || strings.HasPrefix(value, "'") {
		value = upTo(value[1:], value[:1]+"\n")
		return !strings.Contains(value, "$") && place{key: strings.TrimLeft(key, "-")}.holds(value)
	}
	value = upTo(value, " \t\r\n&;\"'`")
	// In a program, token = other names a variable.
	isSetting := key == strings.ToUpper(key) || strings.HasPrefix(key, "-") || strings.TrimRight(lead, "?&;") != lead || strings.ContainsAny(value, "0123456789")
	return isSetting && !expression.MatchString(value) && place{key: strings.TrimLeft(key, "-")}.holds(value)
}
