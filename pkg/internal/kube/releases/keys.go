package releases

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
)

// Keys is a mapping of which only the keys matter.
type Keys map[string]json.RawMessage

// KeysOf returns those of a YAML document. Decode reports one that cannot be read.
func KeysOf(text []byte) (keys Keys) {
	_ = yaml.Unmarshal(text, &keys)
	return keys
}

// Besides returns, each after prefix, the keys that are none of the words in known.
// A reader lists those that it follows and those that change no object, so that a new one of the tool's is never passed over.
func (k Keys) Besides(prefix, known string) []string {
	var others []string
	words := strings.Fields(known)
	for _, key := range slices.Sorted(maps.Keys(k)) {
		if !slices.Contains(words, key) {
			others = append(others, prefix+key)
		}
	}
	return others
}

// At returns the keys of the mappings at a path in k, going through any list on the way.
func (k Keys) At(path ...string) Keys {
	if len(path) == 0 {
		return k
	}
	items := []Keys{nil}
	if json.Unmarshal(k[path[0]], &items[0]) != nil {
		_ = json.Unmarshal(k[path[0]], &items) // what is neither has no keys
	}
	all := Keys{}
	for _, item := range items {
		maps.Copy(all, item.At(path[1:]...))
	}
	return all
}
