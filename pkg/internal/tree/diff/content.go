package diff

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/fields"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/redact"
)

// content is how two versions of an object differ. It is zero if they do not.
type content struct {
	patch, digest string
	labelOnly     bool
}

// contentKey holds the digests of all that a content follows from.
type contentKey struct {
	old, current, oldAgain, currentAgain string
	view                                 view
}

// compareContent takes nil for an object that is new.
func (c *comparison) compareContent(old, current *owned) (content, error) {
	if old != nil && old.Digest == current.Digest {
		return content{}, nil
	}
	return c.contentIn(c.viewOf(old, current), old, current)
}

func (c *comparison) contentIn(v view, old, current *owned) (content, error) {
	key := contentKey{current: current.Digest, currentAgain: digestOf(current.Again), view: v}
	if old != nil {
		key.old, key.oldAgain = old.Digest, digestOf(old.Again)
	}
	return c.contents.Do(key, func() (content, error) {
		before, after := masked(old, current, v)
		if reflect.DeepEqual(before, after) {
			return content{}, nil
		}
		differences := fields.Differences(nil, map[string]any(before), map[string]any(after))
		text, err := patch(before, after)
		if v == wholeView {
			text = redact.URLs(text)
		}
		return content{
			patch: text, digest: filetree.Sum(fmt.Appendf(nil, "%#v", differences)),
			labelOnly: len(differences) > 0 && !slices.ContainsFunc(differences, isMoreThanVersionLabel),
		}, err
	})
}

func digestOf(object *manifest.Outline) string {
	if object == nil {
		return ""
	}
	return object.Digest
}

func isMoreThanVersionLabel(d fields.Difference) bool {
	last := len(d.Path) - 1
	return d.Old == nil || d.New == nil || last < 1 || d.Path[last-1] != "labels" ||
		!slices.Contains([]string{"helm.sh/chart", "app.kubernetes.io/version", "chart", "version"}, d.Path[last])
}

func patch(before, after fields.Object) (string, error) {
	var texts [2]string
	for i, object := range []fields.Object{before, after} {
		if object == nil {
			continue
		}
		text, err := yaml.Marshal(object)
		if err != nil {
			return "", err
		}
		texts[i] = string(text)
	}
	return strings.TrimPrefix(udiff.Unified("a", "b", texts[0], texts[1]), "--- a\n+++ b\n"), nil
}
