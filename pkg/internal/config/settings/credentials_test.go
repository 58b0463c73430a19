package settings

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCredentialsAreToldFromTheirNames(t *testing.T) {
	filler := strings.Repeat("a", 20)
	for typed, isCredential := range map[string]bool{
		"set web:adminPassword=hunter2":                                true,
		"set web:replicas=2,web:auth.token=12345":                      true,
		"set-string web:ngc.apiKey=abc":                                true,
		"set web:note=ghp_" + filler:                                   true,
		"set web:url=postgres://app:hunter2@db/app":                    true,
		"set web:hook=https://example.com/a?access_token=abc":          true,
		`set-json web:oauth={"client_secret": "abc"}`:                  true,
		`set-json web:env=[{"name": "DB_PASSWORD", "value": "abc"}]`:   true,
		"chart-mirror https://a.example.com=https://u:p@b.example.com": true,
		"set web:env[0].value=abc,web:env[0].name=API_TOKEN":           true,
		"set web:env[0].name=API_TOKEN,web:env[1].value=abc":           false,
		"repo git@git.example.com:platform/gitops.git":                 false,
		"repo ssh://git@git.example.com:2222/gitops.git":               false,
		"set web:existingSecret=db":                                    false,
		"set web:auth.existingSecretKey=password":                      false,
		"set web:imagePullSecrets={ngc}":                               false,
		"set web:automountServiceAccountToken=false":                   false,
		"set web:adminPassword=":                                       false,
		"set web:adminPassword=null":                                   false,
		"set-file web:adminPassword=secret.yaml":                       false,
		"unset web:adminPassword":                                      false,
		"system-node-selector token=a":                                 false,
	} {
		flag, value, _ := strings.Cut(typed, " ")
		assert.Equal(t, isCredential, checkCredentials(flag, value) != nil, typed)
	}
}
