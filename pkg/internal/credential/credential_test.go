package credential

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
)

// random stands for the body of a token. Tokens are put together at run time, so that no scanner takes this file for a leak.
const random = "q7Zt2Lm9Xw4Rb8Nc3Vd6Kf1Hs5Jp0GyTa"

func kindIn(t *testing.T, text string) Kind {
	t.Helper()
	var document yaml.Node
	require.NoError(t, yaml.Unmarshal([]byte(text), &document), text)
	if findings := Find(document.Content[0]); len(findings) > 0 {
		return findings[0].Kind
	}
	return ""
}

func TestCredentialsAreFound(t *testing.T) {
	for kind, texts := range map[Kind][]string{
		Token: {
			"a: hf_" + random, "hf_" + random + ": a", "a: [--login, nvapi-" + random + "]", "a: use glpat-" + random + " here", "a: AKIA" + strings.ToUpper(random[:16]),
			"a: Basic " + base64.StdEncoding.EncodeToString([]byte("app:hunter2")), "a: Bearer " + random, "a: " + base64.StdEncoding.EncodeToString([]byte("me:ghp_"+random)), "a: eyJhbGciOi.eyJzdWIiOi." + random,
		},
		InURL: {
			"a: postgres://app:password@db/app", "a: redis://:hunter2@cache", "a: postgres://app:$uper9X@db", "a: amqp://app:hun/ter2@queue/", "a: https://" + random[:20] + "@git.example.com/a",
			"a: app:hunter2@tcp(db:3306)/app", "a: DSN=app:hunter2@unix(/run/db)/app", "a: https://" + random + "@dev.example.com/org/_git/a", "a: https://ghp_" + random + "@example.com/ghp_" + random,
			"a: https://blob.example.com/a?sv=1&sig=" + random, "a: https://hooks.slack.com/services/T1/B1/" + random,
		},
		Named: {
			"password: admin", "adminPassword: Admin", "db: {rootPass: letmein}", "pin_passphrase: 1234", "hubToken: abc", "ngc: {apiKey: abc}", "secretKey: minio123",
			"secret: {password: my-password}", "clientSecret: super-secret", "cookie_secret: abc", "secret: " + random, "password: {value: abc}", "password: [abc]",
			"env: [{name: DB_PASSWORD, value: abc}]", "parameters: [{name: auth.password, value: abc}]", "auth: {existingSecret: db, password: abc}",
			"existingDatabase: {password: abc}", "secretKey: supersecret", "password: Xy7$k(2pQ", "password: aB3${x9Qz", "passwords: {admin: abc}", "apiKeys: [abc]", "args: [--password, abc]",
			"password: $2a$10$" + random, "args: [--password=letmein]", "a: https://example.com/a?access_token=abc", "a: host=db password=hunter2",
			`a: "[smtp]\npassword = hunter2\n"`, `a: "export API_TOKEN=abc"`, `a: "smtp:\n  password: letmein\n"`, `a: '{"token": "abc"}'`,
			"a: vllm serve --api-key " + random + " model", "a: db --password letmein --verbose", `a: db --password "let me in"`, `a: "db \\\n  --token \\\n  abc1"`,
			"password1: abc", "db_password_2: abc", "passwordProd: letmein", "passwordGrafana: Zx81kkqP", "apiKey2: " + random, "bindPW: abc", "bindpw: abc", "a: PASSWORD2=abc",
			"authorization: {credentials: abc}", "credentials: " + random, "credentials: {hub: " + random + "}", "auths: {'https://example.com/v1/': {auth: YTpi}}",
			"a: " + base64.StdEncoding.EncodeToString([]byte("{\n\t\"auths\": {\n\t\t\"example.com\": {\"auth\": \"YTpi\"}\n\t}\n}")),
			"{existingSecret: {name: db}, keys: {password: abc}}",
		},
		SecretData: {"{kind: Secret, stringData: {user: a}}"},
	} {
		for _, text := range texts {
			assert.Equal(t, kind, kindIn(t, text), text)
		}
	}
}

func TestNamesAndPlaceholdersAreNoCredentials(t *testing.T) {
	for _, text := range []string{
		"adminPassword: admin", "password: ''", "password:", "password: ~", "automountServiceAccountToken: false", "env: [{name: USE_TOKEN, value: '1'}]",
		"existingSecret: db", "secretName: db", "secret: db-login", "pullSecret: ngc-secret-v2", "passwordKey: admin-password", "passwordSecretKey: abc", "tokenFile: /run/token",
		"existingSecret: {password: db-pass}", "secretKeys: {password: abc}", "secretKey: api-token", "{secretKey: dsn, remoteRef: {key: a}}",
		"awsAccessSecret: {name: aws, accessKey: second}", "accessKey: access_key", "privateKey: tls.key", "webhookSecret: webhook-tls",
		"a: nvapi-pull-credentials-secret", "a: hf_hub_enable_hf_transfer", "a: task-" + random,
		"password: '{{ .Values.password }}'", "password: ${DB_PASSWORD}", "password: $(PASSWORD)", "clientSecret: $oidc.okta.clientSecret", "password: <path:db#password>",
		"token: !env TOKEN", "password: vault:secret/db#password", "password: ref+vault://db", "token: /var/run/secrets/token", "password: ENC[AES256_GCM]", "encryptedData: {password: AgBy3i4O}",
		"secretKey: tls.crt", "sharedSecret: my-shared-secret", "passwords: {existingSecret: db, enabled: true}", "args: [--token, --verbose, --password-file, a]", "a: Basic authentication", "a: postgres://app:$dbPassword@db",
		"eos_token: '[EOS]'", "costPerToken: 0.1", "bypass: all", "nodeSelector: {token: a}", "annotations: {checksum/password: abc}",
		"a: postgres://app:$(PASSWORD)@db", "a: 'postgres://app:{{ .password }}@db'", "a: oci://example.com:5000/a@sha256:0a", "a: docker://nginx:1@sha256:0a",
		"a: ssh://git@example.com:22/a", "a: https://example.com:443/@me", "a: ssh://APKAEIBAERJR2EXAMPL3@git.example.com/a", "a: https://example.com/?sortKey=name",
		`a: "TOKEN=$(cat /run/token)\nlogin(token=token, password=args.password)\ntoken = other\n"`, `a: "# password = hunter2\n"`,
		"existingSecret: {name: db, keys: {password: pw}}", "secretRef: {items: [{passwords: {a: b}}]}", "a: https://MyCompanyEngineering2024@dev.example.com/MyCompanyEngineering2024/p/_git/r",
		"a: serve --api-key $KEY", `a: serve --api-key "$(cat key)"`, "a: serve --api-key {{ .key }}", "a: psql --no-password db1", "a: login --token --verbose", "a: login --token < file",
		"a: pass --password to log in", "a: set the --token flag", "a: login --token TOKEN", "a: login --password-file a1", `a: "# login --token abc1\n"`,
		"passwordFile: Login1.txt", "passwordLength: 16", "passwordSecret: db", "password_encryption: scram-sha-256", "passwordEncoder: PBKDF2WithHmacSHA256", "passwordRegex: ^[A-Z0-9]+$",
		"minPassword2: 8", "token1: a", "tokenizer: Qwen/Qwen3-8B", "credentials: aws-login", "credentials: Account2024.json", "credentials: {clientId: " + random + "}",
		"authorization: {credentials: {name: a, key: b}}", "auths: {example.com: {auth: '{{ .auth }}'}}", "db: {a: {auth: basic}}",
		"a: app:$(PASSWORD)@tcp(db)/app", "a: app@tcp(db:3306)/app", "a: mysql://app@tcp(db)/app", "a: '%s:%s@tcp(%s)/app'",
		"description: as in http://user:password@proxy", `a: "# as in postgres://user:password@db\n"`,
	} {
		assert.Empty(t, kindIn(t, text), text)
	}
}

func TestExamplesPassOnlyIfTheyAreShortened(t *testing.T) {
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed([]byte(random[:ed25519.SeedSize])))
	require.NoError(t, err)
	whole := string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
	lines := strings.Split(whole, "\n")
	commented := func(lines ...string) string { return "# " + strings.Join(lines, "\n# ") }
	for text, kind := range map[string]Kind{
		whole:               PrivateKey,
		commented(lines...): PrivateKey,
		commented(lines[0], lines[1], "...", lines[2]):      PrivateKey,
		commented(lines[0], lines[1][:40], "...", lines[2]): "",
		commented(lines[0], "MIIEvQ...", lines[2]):          "",
		commented(lines[0], "your key", lines[2]):           "",
		commented(lines[0], "", "is how a key starts"):      "",
		"# token: hf_" + random:                             Token,
		"# token: hf_" + random[:20] + "...":                "",
		"# token: ghp_" + strings.Repeat("x", 36):           "",
		"# url: postgres://app:hunter2@db":                  InURL,
		"# password: hunter2":                               "",
	} {
		assert.Equal(t, kind, InProse(text), text)
	}
}

func TestOnlyWhatATemplateSpellsOutCounts(t *testing.T) {
	const secret = "kind: Secret\nmetadata:\n  name: {{ .Release.Name }}\n  {{- include \"labels\" . }}\nstringData:\n  user: app\n  password: "
	assert.Empty(t, FindInTemplate([]byte(secret+"{{ .Values.password | quote }}")))
	assert.Equal(t, []Finding{{Named, []Step{{Key: "stringData"}, {Key: "password"}}, 7}}, FindInTemplate([]byte(secret+"letmein")))
}

func TestTokensAreMasked(t *testing.T) {
	assert.Equal(t, "a.*** and ***.", MaskTokens("a.hf_"+random+" and glpat-"+random+".", "***"))
}

func FuzzInText(f *testing.F) {
	for _, seed := range []string{"a://b:c@d", "token=1", "-----BEGIN PRIVATE KEY-----\nAA...", "hf_" + random} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if InProse(text) != "" {
			require.NotEmpty(t, InText(text))
		}
	})
}

func TestAnEntryOfASecretMayBeSecretUnlessItIsPlainlyNot(t *testing.T) {
	t.Parallel()
	for entry, want := range map[[2]string]bool{
		{"name", "charts"}: false, {"url", "https://charts.example.com"}: false, {"DB_HOST", "db"}: false, {"password", "<password>"}: false,
		{"config", `{"tlsClientConfig": {"insecure": false, "caData": "YQ=="}}`}: false, {"SIDECAR_IMAGE", "ghcr.io/team/sidecar:v0.12.0"}: false,

		{"anything", "a4711"}: true, {"secret-id", "a4711"}: true, {"password.db", "a4711"}: true, {"webhook-url", "https://chat.example.com/hooks/a4711"}: true,
		{"config", `{"tlsClientConfig": {"keyData": "YQ=="}}`}: true, {"url", "postgres://me:a4711-b@db.example.com"}: true,
	} {
		assert.Equal(t, want, MayBeSecret(entry[0], entry[1]), entry)
	}
}
