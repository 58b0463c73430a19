package cli

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

const findingsIntroduction = `# Findings and hazards

Look up here the name that a report shows in brackets. The tables say what each name means, and the
[examples](#examples-of-findings) show one message of each with its fix. The quickstart explains the [terms](quickstart.md#terms).

A name may stand for several causes, one on each line. The last column names the deployers for which a rule holds: all five,
or some of Argo CD, Terraform (` + "`argocd-terraform`" + `), Helm, helmfile and Flux. A rule for Argo CD also holds for an Application that
another deployer's release creates. ` + "`make docs`" + ` generates this page from the rules.
`

// findingsPage has a line for each name and set of deployers, with the meanings of all its rules.
func findingsPage(t *testing.T) string {
	t.Helper()
	type line struct {
		name     string
		audience model.Audience
	}
	sections := map[string]map[line][]string{}
	add := func(section string, at line, meaning string) {
		if sections[section] == nil {
			sections[section] = map[line][]string{}
		}
		sections[section][at] = append(sections[section][at], meaning)
	}
	titles := []string{"Errors of verify", "Warnings of verify", "Hazards of diff"}
	for _, rule := range verify.Rules() {
		add(map[verify.Severity]string{verify.Error: titles[0], verify.Warning: titles[1]}[rule.Severity], line{rule.ID, rule.For}, rule.Meaning)
	}
	for _, rule := range diff.Rules() {
		add(titles[2], line{rule.Name, rule.For}, rule.Meaning)
	}
	var page strings.Builder
	page.WriteString(findingsIntroduction)
	for _, title := range titles {
		fmt.Fprintf(&page, "\n## %s\n\n| Name | Meaning | Deployers |\n|---|---|---|\n", title)
		for _, at := range slices.SortedFunc(maps.Keys(sections[title]), func(a, b line) int { return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.audience, b.audience)) }) {
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", at.name, strings.Join(sections[title][at], "<br>"), at.audience)
		}
	}
	text, err := os.ReadFile("testdata/findings.yaml")
	require.NoError(t, err)
	var examples map[string]map[string][2]string
	require.NoError(t, yaml.Unmarshal(text, &examples))
	for i, names := range [][]line{slices.AppendSeq(slices.Collect(maps.Keys(sections[titles[0]])), maps.Keys(sections[titles[1]])), slices.Collect(maps.Keys(sections[titles[2]]))} {
		kind, shown := []string{"findings", "hazards"}[i], map[string]bool{}
		for _, at := range names {
			shown[at.name] = true
		}
		require.Equal(t, slices.Sorted(maps.Keys(shown)), slices.Sorted(maps.Keys(examples[kind])), "each name has an example in testdata/findings.yaml")
		fmt.Fprintf(&page, "\n## Examples of %s\n\n```text\n", kind)
		for _, name := range slices.Sorted(maps.Keys(shown)) {
			fmt.Fprintf(&page, "[%s] %s\n  fix: %s\n", name, examples[kind][name][0], examples[kind][name][1])
		}
		page.WriteString("```\n")
	}
	return page.String()
}

func TestFindingsPage(t *testing.T) {
	const file = "../../docs/user/findings.md"
	if os.Getenv("UPDATE") != "" {
		require.NoError(t, os.WriteFile(file, []byte(findingsPage(t)), 0o644))
	}
	written, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, findingsPage(t), string(written), "run make docs")
}
