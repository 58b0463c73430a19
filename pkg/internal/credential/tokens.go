package credential

import (
	"iter"
	"regexp"
	"strings"
)

var (
	// knownToken says by its start what it is. Its one group is the part that could also be words, as in nvapi-pull-secret.
	knownToken = regexp.MustCompile(`^(?:(?:github_pat_|gl(?:pat|dt|rt|ptt|cbt|oas|agent)-|nvapi-|xox[abeprs]-|xapp-|sk-(?:ant|proj|svcacct)-|dckr_pat_|hv[sb]\.|pypi-AgE|ATATT|ATBB|AIza)([\w-]{16,})|` +
		`(?:gh[pousr]_|hf_|[rs]k_live_|AGE-SECRET-KEY-1)[A-Za-z\d]{16,}|(?:sk-|npm_|glsa_|dop_v1_)[A-Za-z\d]{32,}|A[KS]IA[A-Z\d]{16}\b|eyJ[\w-]+\.eyJ[\w-]+\.[\w-]*)`)
	// gitToken is known in a URL however short it is.
	gitToken = regexp.MustCompile(`^(gh[pousr]_|github_pat_|gl(pat|dt|rt|ptt|cbt)-)|^\w{32,}$`)
)

const shortestToken = 19

func isInWord(r rune) bool {
	return ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9') || r == '_' || r == '-'
}

// tokens yields the start and the end of each token in text. Files are large, so the pattern sees only long words.
func tokens(text string) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		for start, end := 0, 0; start < len(text); start = end + 1 {
			for end = start; end < len(text) && (isInWord(rune(text[end])) || text[end] == '.'); {
				end++
			}
			if end-start < shortestToken {
				continue
			}
			if from, to := tokenIn(text[start:end], strings.HasSuffix(text[:start], "Bearer ")); from < to && !yield(start+from, start+to) {
				return
			}
		}
	}
}

// tokenIn looks for a token at the start of word, and after each dot or dash in it.
func tokenIn(word string, isBearer bool) (start, end int) {
	for ; len(word)-start >= shortestToken; start++ {
		if start > 0 && word[start-1] != '.' && word[start-1] != '-' {
			continue
		}
		rest := word[start:min(start+8*nearby, len(word))]
		if match := knownToken.FindStringSubmatch(rest); match != nil && !words.MatchString(match[1]) {
			return start, start + len(match[0])
		}
	}
	if isBearer && looksRandom(word) {
		return 0, len(word)
	}
	return 0, 0
}

// IsTokenUser reports whether the user of a URL is a token. Over SSH it is only a known
// one, since some hosts name their users by the ID of a public key.
// So it is if the path starts with the user, as Azure DevOps has the organization in both.
func IsTokenUser(user, path string, overSSH bool) bool {
	isInPath := strings.EqualFold(user, upTo(strings.TrimPrefix(path, "/"), "/"))
	_, end := tokenIn(user, !overSSH && !isInPath && len(user) > shortestToken)
	return end > 0 || (!isInPath && gitToken.MatchString(user))
}

// MaskTokens returns text with mask in place of each token.
func MaskTokens(text, mask string) string {
	var masked strings.Builder
	done := 0
	for start, end := range tokens(text) {
		masked.WriteString(text[done:start] + mask)
		done = end
	}
	return masked.String() + text[done:]
}
