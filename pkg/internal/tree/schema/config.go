package schema

import (
	"encoding/json"
	"maps"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

func configRules() []rule {
	return []rule{on(nil, checkConfigMap), on(nil, checkSecret)}
}

// checkData returns the size of the values.
func checkData[T string | []byte](p at, data map[string]T) (size int) {
	for key, value := range data {
		p.key(key).refuseText(key, validation.IsConfigMapKey(key))
		size += len(value)
	}
	return size
}

const overOneMiB = "cannot hold more than 1 MiB"

func checkConfigMap(p at, config *core.ConfigMap) {
	p.child("data").refuseIf(checkData(p.child("data"), config.Data)+checkData(p.child("binaryData"), config.BinaryData) > core.MaxSecretSize, overOneMiB)
	for key := range config.BinaryData {
		_, isRepeated := config.Data[key]
		p.child("binaryData").key(key).refuseIf(isRepeated, "is in data too")
	}
}

// takeInvalidKeys refuses those of a Secret without quoting them: one such as password:hunter2 holds its value.
func takeInvalidKeys[T string | []byte](p at, data map[string]T) {
	count := len(data)
	maps.DeleteFunc(data, func(key string, _ T) bool { return len(validation.IsConfigMapKey(key)) > 0 })
	p.refuseIf(len(data) < count, "has an invalid key, which may hold only letters, digits, -, _ and . and needs a colon and a space after it")
}

func checkSecret(p at, secret *core.Secret) {
	takeInvalidKeys(p.child("data"), secret.Data)
	takeInvalidKeys(p.child("stringData"), secret.StringData)
	maps.DeleteFunc(secret.Data, func(key string, _ []byte) bool {
		_, isReplaced := secret.StringData[key]
		return isReplaced
	})
	data := p.child("data")
	data.refuseIf(checkData(data, secret.Data)+checkData(p.child("stringData"), secret.StringData) > core.MaxSecretSize, overOneMiB)
	value := func(key string) (string, bool) {
		text, isText := secret.StringData[key]
		bytes, isBytes := secret.Data[key]
		return text + string(bytes), isText || isBytes
	}
	need := func(key string) {
		_, isSet := value(key)
		data.key(key).refuseIf(!isSet, "is required for the type "+string(secret.Type))
	}
	needJSON := func(key string) {
		text, isSet := value(key)
		data.key(key).refuseIf(!isSet || json.Unmarshal([]byte(text), &map[string]json.RawMessage{}) != nil, "must be a JSON object for the type "+string(secret.Type))
	}
	switch secret.Type {
	case core.SecretTypeTLS:
		need(core.TLSCertKey)
		need(core.TLSPrivateKeyKey)
	case core.SecretTypeSSHAuth:
		need(core.SSHAuthPrivateKey)
	case core.SecretTypeBasicAuth:
		if _, hasUser := value(core.BasicAuthUsernameKey); !hasUser {
			need(core.BasicAuthPasswordKey)
		}
	case core.SecretTypeDockerConfigJson:
		needJSON(core.DockerConfigJsonKey)
	case core.SecretTypeDockercfg:
		needJSON(core.DockerConfigKey)
	case core.SecretTypeServiceAccountToken:
		p.child("metadata", "annotations").key(core.ServiceAccountNameKey).refuseIf(secret.Annotations[core.ServiceAccountNameKey] == "", "is required for this type")
	}
}
