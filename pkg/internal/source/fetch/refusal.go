package fetch

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/redact"
)

// refusal is answered, with the registry's own reason.
func refusal(refused *errcode.ErrorResponse, remedy string) error {
	return advise(remedy, "%w%s", answered(refused.StatusCode, remedy), reasonOf(refused))
}

// A registry may quote the header that it was sent, or a token that it gave out itself.
var tokenLike = regexp.MustCompile(`\b(?:Bearer|Basic) \S+|[\w+=-]{32,}`)

// reasonOf returns " (CODE: message)", as one short line without secrets, or "" if the registry gave no reason.
func reasonOf(refused *errcode.ErrorResponse) string {
	const longest = 300
	if len(refused.Errors) == 0 {
		return ""
	}
	reason := strings.Trim(refused.Errors[0].Code+": "+refused.Errors[0].Message, ": ")
	// It is masked before it is cut, since half a secret is no longer recognized.
	reason = tokenLike.ReplaceAllString(redact.Text(reason), "***")
	if short := fmt.Sprintf("%.*s", longest, reason); short != reason {
		reason = short + "..."
	} else if reason == "" {
		return ""
	}
	return " (" + markup.Inert(markup.Printable(reason)) + ")"
}

// noteSecrets has a login masked wherever a registry repeats it.
func noteSecrets(login auth.Credential) {
	secrets := []string{login.Password, login.RefreshToken, login.AccessToken}
	if login.Password != "" {
		secrets = append(secrets, base64.StdEncoding.EncodeToString([]byte(login.Username+":"+login.Password)))
	}
	for _, secret := range secrets {
		if secret != "" {
			redact.Note("password", secret)
		}
	}
}
