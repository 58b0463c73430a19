package redact

import (
	"regexp"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/credential"
)

var (
	// A URL that was taken for a path has lost a slash.
	user = regexp.MustCompile(`(?i)\b((?:https?|oci):/{1,2})[^\s/:"']+@`)
	// A password may hold anything, but a number and a slash is a port.
	password = regexp.MustCompile(`(?i)(\w:/{1,2})[^\s/:"'\[]*:(?:\d*[^\s\d/]\S*|\d*)@`)
	// One that starts like a port, or has no scheme before it, shows by the host that follows.
	beforeHost = regexp.MustCompile(`(^|[\s"']|://)[\w-]+:(?:\d*/[^\s/@]|[^\s/@])[^\s@]*@((?:[\w-]+\.)+[a-z]+(?::\d+)?/)`)
	query      = regexp.MustCompile(`(?i)([?&][\w.-]*(?:token|pass|pwd|secret|sig|key|credential|auth)[\w.-]*=)[^\s&"'` + "`" + `]*[^\s&"':,;.)` + "`" + `]`)
)

// URLs is Text for what may hold a URL, but no setting.
func URLs(text string) string {
	if strings.Contains(text, "@") {
		text = user.ReplaceAllString(password.ReplaceAllString(text, "${1}"+mask+"@"), "${1}"+mask+"@")
		text = beforeHost.ReplaceAllString(text, "${1}"+mask+"@${2}")
	}
	if strings.Contains(text, "=") {
		text = query.ReplaceAllString(text, "${1}"+mask)
	}
	return credential.MaskTokens(text, mask)
}
