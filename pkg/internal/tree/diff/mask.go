package diff

import (
	"cmp"
	"encoding/base64"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
)

const (
	secretMask  = "(hidden)"
	changedMask = "(hidden, changed)"
)

// masked returns both versions of an object, of which the old may be absent,
// without what must not or need not be shown.
func masked(old, current *owned, v view) (before, after fields.Object) {
	before, after = withoutRandom(old, current)
	if current.IsArgo("Application") {
		v.apply(before, after, old, current)
	}
	if isMeantAsSecret(before) || isMeantAsSecret(after) {
		maskSecret(before, after)
	} else {
		maskSecretsIn(map[string]any(before), map[string]any(after))
	}
	for _, version := range []fields.Object{before, after} {
		// The namespace is part of the identity, whether or not it is written out.
		delete(version.Map("metadata"), "namespace")
		// Ordering upgrades stamps all that a root applies.
		annotations := version.Map("metadata.annotations")
		if delete(annotations, application.RevisionAnnotation); len(annotations) == 0 {
			delete(version.Map("metadata"), "annotations")
		}
	}
	return before, after
}

// withoutRandom may leave a Secret's data decoded.
func withoutRandom(old, current *owned) (before, after fields.Object) {
	if old == nil {
		_, after = withoutRandom(current, current)
		return nil, after
	}
	before, after = old.Whole().Fields(), current.Whole().Fields()
	if old.Again == nil && current.Again == nil {
		return before, after
	}
	oldAgain, newAgain := cmp.Or(old.Again, old.Outline).Whole().Fields(), cmp.Or(current.Again, current.Outline).Whole().Fields()
	if current.IsCore("Secret") {
		decodeTexts(before.Map("data"), oldAgain.Map("data"), after.Map("data"), newAgain.Map("data"))
	}
	return maskMaps(renders[map[string]any]{before, oldAgain}, renders[map[string]any]{after, newAgain})
}

// decodeTexts takes the base64 off each key that holds text in all versions of a Secret's data, so that its fixed parts can be compared.
func decodeTexts(versions ...fields.Object) {
	for key := range versions[0] {
		var texts []string
		for _, data := range versions {
			encoded, isText := data[key].(string)
			if decoded, err := base64.StdEncoding.DecodeString(encoded); isText && err == nil && utf8.Valid(decoded) {
				texts = append(texts, string(decoded))
			}
		}
		for i := 0; i < len(texts) && len(texts) == len(versions); i++ {
			versions[i][key] = texts[i]
		}
	}
}

func maskNew(old, current fields.Object, key string) {
	if earlier, existed := old[key]; existed && !reflect.DeepEqual(earlier, current[key]) {
		current[key] = changedMask
	} else {
		current[key] = secretMask
	}
}

// hide masks a key in those versions that have it.
func hide(old, current fields.Object, key string) {
	if _, has := current[key]; has {
		maskNew(old, current, key)
	}
	if _, had := old[key]; had {
		old[key] = secretMask
	}
}

// eachPart calls visit with both versions of each item of a list, or of each entry of a map. A version that lacks it gives nil.
func eachPart(old, current any, visit func(key string, old, current any)) {
	oldItems, _ := old.([]any)
	newItems, _ := current.([]any)
	for i := range max(len(oldItems), len(newItems)) {
		item := fields.Path{"items", strconv.Itoa(i)}
		visit("", fields.Object{"items": old}.At(item), fields.Object{"items": current}.At(item))
	}
	before, after := asMap(old), asMap(current)
	for _, key := range keysOf(before, after) {
		visit(key, before[key], after[key])
	}
}

func asMap(value any) fields.Object {
	entries, _ := value.(map[string]any)
	return entries
}

func keysOf(old, current fields.Object) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(current))
	slices.Sort(keys)
	return slices.Compact(keys)
}
