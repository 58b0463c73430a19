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

	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

const findingsIntroduction = `# Findings and hazards

This page is generated from the rules by ` + "`make docs`" + `. The last column names the deployers for which a rule holds: all five,
or some of Argo CD, Terraform (` + "`argocd-terraform`" + `), Helm, helmfile and Flux. A name may stand for several causes, one on each line.
A rule of Argo CD's also holds for an Application that another deployer's release creates.
`

// findingsPage has a line for each name and set of deployers, with the meanings of all its rules.
func findingsPage() string {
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
	return page.String()
}

func TestFindingsPage(t *testing.T) {
	const file = "../../docs/user/findings.md"
	if os.Getenv("UPDATE") != "" {
		require.NoError(t, os.WriteFile(file, []byte(findingsPage()), 0o644))
	}
	written, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.Equal(t, findingsPage(), string(written), "run make docs")
}
