package tests

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// newComparison writes the folders old and new, and a root.yaml for both, from objects as sides takes them.
func newComparison(t *testing.T, objects string, spec ...string) *workspace {
	t.Helper()
	old, current := sides(objects)
	return newWorkspace(t, fixture.Files{
		"old/app/all.yaml": old, "new/app/all.yaml": current,
		"root.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: app}, spec: {source: {repoURL: '" + repoURL +
			"', path: app}, destination: {name: a, namespace: a}, " + strings.Join(spec, ", ") + "}}",
	})
}

func TestMarkdownFitsACommentAndCountsWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	for _, count := range []int{200, 3000} {
		var objects strings.Builder
		for i := range count {
			objects.WriteString(configMap(fmt.Sprint("config-", i), "a: «old|new»"+strings.Repeat("é", 150)) + "---\n")
		}
		w := newComparison(t, objects.String()+workload("Deployment", "", "selector: {matchLabels: {app: «a|b»}}"))
		args := []string{"diff", "old", "new", "--root=root.yaml", "--format=markdown"}
		page := w.exits(1, args...).stdout
		assert.Less(t, len(page), 60_000)
		assert.Greater(t, len(page), 55_000)
		assert.Contains(t, page, "- **immutable**: `Deployment a/a (app on a)`")
		assert.Equal(t, strings.Count(page, "<details>"), strings.Count(page, "</details>"))
		for marker, noun := range map[string]string{"- Changed:": "changed object", "<details>": "diff"} {
			missing := 0
			if said := regexp.MustCompile(`\*\*Left out .*?(\d+) ` + noun + `.*--full`).FindStringSubmatch(page); said != nil {
				missing, _ = strconv.Atoi(said[1])
			}
			assert.Equal(t, count+1, strings.Count(page, marker)+missing, noun)
		}

		full := w.exits(1, append(args, "--full")...).stdout
		assert.Equal(t, count+1, strings.Count(full, "<details>"))
		assert.NotContains(t, full, "Left out")
	}
}

func TestNoFormatShowsSecretData(t *testing.T) {
	t.Parallel()
	const secret = "---\n{apiVersion: v1, kind: Secret, metadata: {name: "
	w := newComparison(t, strings.Join([]string{
		secret + "sealed}, immutable: true, stringData: {a: hunter«1|2»}}",
		secret + "encoded}, immutable: true, data: {a: aHVudGVy«MQ|Mg»==}}",
		secret + "«removed|added»}, stringData: {a: hunter3}}",
		secret + "misshapen}, stringData: «hunter4|[hunter5]»}",
		secret + "copied, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter«6|7»}}, type: «a|b»}",
	}, "\n"))
	for _, format := range []string{"text", "markdown", "json"} {
		got := w.exits(1, "diff", "old", "new", "--root=root.yaml", "--full", "--format", format)
		require.Equal(t, 3, strings.Count(got.stdout, "will refuse"), got.stdout)
		assert.Contains(t, got.stdout, "misshapen")
		assert.NotRegexp(t, "hunter|aHVudGVy", got.stdout+got.stderr)
	}
}

func TestChildrenOfAnUnrenderedParentAreNotCalledRemoved(t *testing.T) {
	t.Parallel()
	w := newComparison(t, "«{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: child}, spec: {source: {repoURL: '"+repoURL+
		"', path: child}, destination: {name: a}}}|{apiVersion: v1, kind: Pod, metadata: [»")
	w.write(fixture.Files{"old/child/all.yaml": configMap("a", "a: b")})
	assert.Empty(t, w.exits(3, "diff", "old", "new", "--root=root.yaml", "--fail-on=any").stdout)
	assert.Regexp(t, "^### Not compared\n\n- `app: fails to render: .*\n$", w.exits(3, "diff", "old", "new", "--root=root.yaml", "--format=markdown").stdout)
}

func TestRootBesideTheCheckoutServesBothSides(t *testing.T) {
	t.Parallel()
	w := newComparison(t, configMap("«gone|come»", "a: b"))
	fixture.Commit(t, w.path("old"), nil)
	w.read("new").Write(t, w.path("old"))
	want := w.exits(1, "diff", "old", "--base=HEAD", "--root", w.path("root.yaml")).stdout
	assert.Contains(t, want, "  prunable  ConfigMap a/gone (app; it stays until you prune it, since its Application does not prune by itself)\n")
	w.dir = w.path("old")
	assert.Equal(t, want, w.exits(1, "diff", ".", "--base=HEAD", "--root=../root.yaml").stdout)
}
