package credential

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// place is where a value stands: under key, in the map holder, which is under parent.
type place struct {
	parent, key string
	holder      *yaml.Node
	// onlyNames is true at any depth below existingSecret and its like.
	onlyNames bool
}

// below returns the place of a map's entry. In {name: TOKEN, value: x}, and in token: {value: x}, x is the token.
func (p place) below(holder, value *yaml.Node, key string) place {
	switch {
	case p.onlyNames || (value.Kind != yaml.ScalarNode && refersToSecret(key)):
		return place{onlyNames: true}
	case isPlural(p.key) && value.Kind == yaml.ScalarNode && !describing.MatchString(snakeCase(key)):
		return p
	case (p.parent == "auths" && key == "auth") || (p.key == "authorization" && key == "credentials"):
		return place{key: "password"} // in Docker's and in Prometheus's settings
	case key != "value":
		return place{parent: p.key, key: key, holder: holder}
	}
	if name := yamldoc.Scalar(holder, "name"); name != "" {
		return place{key: name}
	}
	return p
}

func refersToSecret(key string) bool {
	return strings.Contains(strings.ToLower(key), "secret") && secretReference.MatchString(snakeCase(key))
}

// isPlural reports whether all that stands below a key is a credential.
func isPlural(key string) bool {
	key = strings.ToLower(key)
	return strings.HasSuffix(key, "passwords") || strings.HasSuffix(key, "apikeys") || strings.HasSuffix(key, "api_keys")
}

// after returns the place of a list's item that follows another, which may be its flag.
func (p place) after(previous string) place {
	if flag, isFlag := strings.CutPrefix(previous, "--"); isFlag && !strings.Contains(flag, "=") && !switchFlag.MatchString(flag) && !p.onlyNames {
		return place{key: flag}
	}
	return p
}

// These match keys as snakeCase gives them.
var (
	credentialKey = regexp.MustCompile(`(pass_?(word|wd|phrase)|(^|_)(pass|pwd?)|(bind|root)pw|token|(api|access|private|secret|licen[sc]e|auth|encryption|account|master)_?key|(client|shared|webhook|jwt|cookie|signing)_?secret)$`)
	// ordinaryKey is a switch or an amount, a token of a language model, or names an entry of a Secret.
	ordinaryKey = regexp.MustCompile(`^(max|min|num|use|enable|require|generate|create|mount|automount)_|existing.*secret|` +
		`(^|_)(eos|bos|pad|unk|sep|cls|mask|stop|special|start|end|per|first|last|next|max)_token$|(proxy|first|second|render)_pass$|(password|token|key|secret|user|username|id)_secret_key$`)
	// referenceParent holds names, labels or ciphertext under any key.
	referenceParent = regexp.MustCompile(`existing.*secret|((^|_)ref|secret_keys|key_names|key_mappings?|labels|selector|encrypted_data)$`)
	secretReference = regexp.MustCompile(`existing.*secrets?(_|$)|secret_(keys|(key_)?refs?)$`)
	// suffixed is a credential's key and what follows it. A variant is one of several, and an aspect says something about it.
	suffixed = regexp.MustCompile(`^(.*(?:(pass_?(?:word|wd|phrase))|api_?key|token))(_\w+|\d+)$`)
	variant  = regexp.MustCompile(`^_?(\d+|prod|production|stage|staging|dev|development|test|qa|old|new|current|previous|primary|secondary|admin|root)$`)
	aspect   = regexp.MustCompile(`_(ref|env|var|variable|field|attribute|header|label|url|regexp?|pattern|chars|characters|policy|rules?|format|template|command|cmd|` +
		`algorithm|method|scheme|encoder|encoding|encryption|provider|class|version|revision|checksum|at|date|time|expiry|expires|expiration)(_|$)`)
	// switchFlag takes no value, so what follows it is something else.
	switchFlag = regexp.MustCompile(`^(no|with|without|ask|prompt|skip|show|print)-`)
	// describing keys say where credentials are, or what they are called.
	describing = regexp.MustCompile(`(^|_)(name|secret|key|file|path|length|type|id|user|username|description)$`)
	// nameOfKey and nameOfSecret are values that say that they are names.
	nameOfKey    = regexp.MustCompile(`(^|[_.])(key|apikey|secret|password|token|credentials|json|pem|crt)$`)
	nameOfSecret = regexp.MustCompile(`[-.](tls|certs?|creds|credentials)$`)
	wordStart    = regexp.MustCompile(`([a-z\d])([A-Z])`)
)

func snakeCase(key string) string {
	return strings.ReplaceAll(strings.ToLower(wordStart.ReplaceAllString(key, "${1}_$2")), "-", "_")
}

// isTelling spares most keys the patterns.
func isTelling(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc([]string{"pass", "token", "key"}, func(part string) bool { return strings.Contains(key, part) }) ||
		slices.ContainsFunc([]string{"pwd", "pw", "secret", "credentials", "auths"}, func(end string) bool { return strings.HasSuffix(key, end) })
}

// holds reports whether value is a credential because of where it stands.
func (p place) holds(value string) bool {
	if isPlural(p.key) {
		p.key = p.key[:len(p.key)-1]
	}
	// A key with a slash is a label or an annotation, which steers a controller.
	if (!isTelling(p.key) && p.parent != "credentials") || strings.Contains(p.key, "/") || !isLiteral(value) {
		return false
	}
	parent, key := snakeCase(p.parent), snakeCase(p.key)
	if dot := strings.LastIndexByte(key, '.'); dot >= 0 {
		parent, key = key[:dot], key[dot+1:]
	}
	switch {
	case ordinaryKey.MatchString(key) || referenceParent.MatchString(parent):
		return false
	case strings.HasSuffix(key, "admin_password") && value == "admin":
		return false // AICR's catalogue publishes it
	case !credentialKey.MatchString(key):
		return holdsDespiteKey(parent, key, value)
	case strings.HasSuffix(key, "secret"):
		return !words.MatchString(value) || (!nameOfSecret.MatchString(value) && !strings.HasSuffix(snakeCase(value), "_"+key))
	case strings.HasSuffix(key, "key"):
		return !p.namesKey(parent, key, value)
	}
	return true
}

// holdsDespiteKey is for a key that only hints at a credential, so that mostly the value must look like one.
func holdsDespiteKey(parent, key, value string) bool {
	switch match := suffixed.FindStringSubmatch(key); {
	case strings.HasSuffix(key, "secret"):
		return looksRandom(value) // it mostly takes the name of a Secret
	case match != nil && variant.MatchString(match[3]):
		return !ordinaryKey.MatchString(match[1]) && (match[2] != "" || looksRandom(value))
	case describing.MatchString(key) || aspect.MatchString("_"+key) || !looksRandom(value) || nameOfKey.MatchString(value):
		return false
	default:
		return (match != nil && match[2] != "") || strings.HasSuffix(key, "credentials") ||
			(parent == "credentials" && len(value) >= shortestToken && !strings.ContainsAny(value, ".:"))
	}
}

// namesKey tells accessKey: aws-key, which is an entry of a Secret, from an access key.
func (p place) namesKey(parent, key, value string) bool {
	isBesideName := yamldoc.Scalar(p.holder, "secretName")+yamldoc.Scalar(p.holder, "existingSecret") != "" ||
		((strings.HasSuffix(parent, "secret") || key == "secret_key") && yamldoc.Scalar(p.holder, "name") != "")
	switch value = strings.TrimSpace(value); {
	case yamldoc.Lookup(p.holder, "remoteRef") != nil || snakeCase(value) == key:
		return true
	case looksRandom(value):
		return false
	case isBesideName:
		return nameOfKey.MatchString(snakeCase(value)) || !strings.ContainsAny(value, "0123456789")
	}
	return (strings.HasSuffix(key, "secret_key") || strings.Contains(value, ".")) && nameOfKey.MatchString(snakeCase(value))
}

// isLiteral is false for a value that is empty or a switch, or that stands for one which is kept elsewhere.
func isLiteral(value string) bool {
	value = strings.TrimSpace(value)
	return !slices.Contains([]string{"", "true", "false", "yes", "no", "on", "off", "null", "none", "auto", "enabled", "disabled", "required", "optional"}, strings.ToLower(value)) &&
		!placeholder.MatchString(value) && !pointer.MatchString(value)
}

// openKey matches the keys of a Secret that say where to connect and as whom, or that hold what is public.
var openKey = regexp.MustCompile(`(^|[_.])(name|type|url|uri|server|host|hostname|port|user|username|email|database|db|project|namespaces?|region|bucket|endpoint|` +
	`id|insecure|enable_oci|cluster_resources|shard|image|algorithm|crt|pub|known_hosts|public_key)$`)

// closedKey matches a key that tells of a secret, however it ends.
var closedKey = regexp.MustCompile(`pass|secret|token|webhook|private|credential`)

// openSetting matches the entries of an Argo CD cluster's config that hold nothing secret.
var openSetting = regexp.MustCompile(`"(insecure|disableCompression)"\s*:\s*\w+|"(caData|serverName|clusterName|roleARN|profile)"\s*:\s*"[^"]*"|"(tlsClientConfig|awsAuthConfig)"\s*:`)

// MayBeSecret reports whether an entry of a Secret can be one. Unlike Find, it needs a sign that the entry is harmless.
func MayBeSecret(key, value string) bool {
	if (search{}).inString(value) != "" {
		return true
	}
	key = snakeCase(key)
	isOpenConfig := key == "config" && strings.Trim(openSetting.ReplaceAllString(value, ""), "{}, \t\r\n") == ""
	isFilledIn := strings.Contains(value, "<path:") || strings.Contains(value, "ENC[")
	if isOpenConfig || isFilledIn || strings.HasPrefix(value, "-----BEGIN CERTIFICATE") {
		return false
	}
	// To isLiteral, a URL only points at a credential.
	return (isLiteral(value) || strings.HasPrefix(value, "http")) && (closedKey.MatchString(key) || !openKey.MatchString(key))
}
