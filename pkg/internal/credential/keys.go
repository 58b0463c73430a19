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
}

// below returns the place of a map's entry. In {name: TOKEN, value: x}, and in token: {value: x}, x is the token.
func (p place) below(holder, value *yaml.Node, key string) place {
	if isPlural(p.key) && value.Kind == yaml.ScalarNode && !describing.MatchString(snakeCase(key)) {
		return p
	} else if key != "value" {
		return place{parent: p.key, key: key, holder: holder}
	}
	if name := yamldoc.Scalar(holder, "name"); name != "" {
		return place{key: name}
	}
	return p
}

// isPlural reports whether all that stands below a key is a credential.
func isPlural(key string) bool {
	key = strings.ToLower(key)
	return strings.HasSuffix(key, "passwords") || strings.HasSuffix(key, "apikeys") || strings.HasSuffix(key, "api_keys")
}

// after returns the place of a list's item that follows another, which may be its flag.
func (p place) after(previous string) place {
	if flag, isFlag := strings.CutPrefix(previous, "--"); isFlag && !strings.Contains(flag, "=") {
		return place{key: flag}
	}
	return p
}

// These match keys as snakeCase gives them.
var (
	credentialKey = regexp.MustCompile(`(pass_?(word|wd|phrase)|(^|_)(pass|pwd)|token|(api|access|private|secret|licen[sc]e|auth|encryption|account|master)_?key|(client|shared|webhook|jwt|cookie|signing)_?secret)$`)
	// ordinaryKey is a switch or an amount, a token of a language model, or names an entry of a Secret.
	ordinaryKey = regexp.MustCompile(`^(max|min|num|use|enable|require|generate|create|mount|automount)_|existing.*secret|` +
		`(^|_)(eos|bos|pad|unk|sep|cls|mask|stop|special|start|end|per|first|last|next|max)_token$|(proxy|first|second|render)_pass$|(password|token|key|secret|user|username|id)_secret_key$`)
	// referenceParent holds names, labels or ciphertext under any key.
	referenceParent = regexp.MustCompile(`existing.*secret|((^|_)ref|secret_keys|key_names|key_mappings?|labels|selector|encrypted_data)$`)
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

// hasTellingEnd spares most keys the patterns.
func hasTellingEnd(key string) bool {
	return slices.ContainsFunc([]string{"word", "wd", "phrase", "pass", "token", "key", "secret"}, func(end string) bool {
		return len(key) >= len(end) && strings.EqualFold(key[len(key)-len(end):], end)
	})
}

// holds reports whether value is a credential because of where it stands.
func (p place) holds(value string) bool {
	if isPlural(p.key) {
		p.key = p.key[:len(p.key)-1]
	}
	// A key with a slash is a label or an annotation, which steers a controller.
	if !hasTellingEnd(p.key) || strings.Contains(p.key, "/") || !isLiteral(value) {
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
		// Any other key that ends so mostly takes the name of a Secret.
		return strings.HasSuffix(key, "secret") && looksRandom(value)
	case strings.HasSuffix(key, "secret"):
		return !words.MatchString(value) || (!nameOfSecret.MatchString(value) && !strings.HasSuffix(snakeCase(value), "_"+key))
	case strings.HasSuffix(key, "key"):
		return !p.namesKey(parent, key, value)
	}
	return true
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
