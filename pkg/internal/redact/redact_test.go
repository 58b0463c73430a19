package redact

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestValuesAreMaskedWhereTheyCanBeToldApart(t *testing.T) {
	const chart = "web: execution error at (web/templates/a.yaml:1:3): "
	for _, c := range []struct{ key, value, message, want string }{
		{"a", "hunter2SEKRET", "named xhunter2SEKRET-0", "named x***-0"},
		{"a", `say "h1"`, `key "say \"h1\""`, `key "***"`},
		{"a", "Tr0ub&4 dor's", `"Tr0ub\u00264 dor's" 'Tr0ub&4 dor''s' Tr0ub%264+dor%27s`, `"***" '***' ***`},
		{"a", "8462917355", "bad 8.462917355e+09", "bad ***"},
		{"a", "line1/ONE\nline2/TWO", "near line2/TWO", "near ***"},
		{"db.password", "correct-horse", "ConfigMap correct-horse is defined twice", "ConfigMap *** is defined twice"},
		{"db.password", "x9!q", `key "x9!q"`, `key "***"`},
		{"a", "letmein", chart + "bad letmein.\n  fix: letmein", chart + "bad ***.\n  fix: letmein"},
		{"a", "1", chart + "1 is too few", ""},
		{"a", "x9Z", chart + "bad x9Z", chart + "bad ***"},
		{"a", "731", chart + "bad map[a:731]", chart + "bad map[a:***]"},
		{"db.password", "abc", chart + "abc is too short", chart + "*** is too short"},
		{"db.password", "3", chart + "3 is too short", chart + "*** is too short"},
		{"a", "is", chart + "it is too short", ""},
		{"a", "true", chart + "must be true", ""},
		{"a", "templates", chart + "no", ""},
		{"a", "gpu-operator", "gpu-operator: the chart cannot be used", ""},
		{"a", "v25.10.1", "fetched gpu-operator v25.10.1", ""},
		{"password", "password", "the URL holds a password", ""},
	} {
		Start()
		Note(c.key, c.value)
		assert.Equal(t, cmp.Or(c.want, c.message), Text(c.message))
	}
}

func TestURLsLoseOnlyTheirSecrets(t *testing.T) {
	for text, want := range map[string]string{ //nolint:gosec // the passwords are made up
		"at https://me:s3@host/a: no":                  "at https://***@host/a: no",
		"https://me:s/3@x@host/a":                      "https://***@host/a",
		`"https:/me:1234@host"`:                        `"https:/***@host"`,
		"https://ghp_abc@host":                         "https://***@host",
		"https://me:12/s3@git.example.com/a":           "https://***@git.example.com/a",
		"at me:s3@git.example.com/a//b":                "at ***@git.example.com/a//b",
		"https://git.example.com:443/a@b.c/d":          "",
		"oci://:s3@host":                               "oci://***@host",
		"https://host/a?x=1&X-Amz-Signature=ab%2F: no": "https://host/a?x=1&X-Amz-Signature=***: no",
		"https://host/a?private_token=a.b&ref=main":    "https://host/a?private_token=***&ref=main",
		"ssh://git@host:22/a.git":                      "",
		"git@host:a.git":                               "",
		"oci://host:5000/a@sha256:00":                  "",
		"oci://host/a:1.0@sha256:00":                   "",
		"https://host:8443 or mail me@example.com":     "",
	} {
		assert.Equal(t, cmp.Or(want, text), URLs(text))
	}
}
