package tests

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// renovateFinds returns each pin that the docs' configuration finds, as "file source chart version".
// Renovate's patterns are RE2's, as Go's are.
func renovateFinds(t *testing.T, files fixture.Files) []string {
	t.Helper()
	var config struct {
		CustomManagers []struct{ ManagerFilePatterns, MatchStrings []string }
		PackageRules   []struct{ MatchDepNames, RegistryURLs []string }
	}
	require.NoError(t, json.Unmarshal([]byte(regexp.MustCompile("(?s)```json\n(.*?)```").FindStringSubmatch(manual(t)["docs/user/updating.md"])[1]), &config))
	ruled := map[string]string{}
	for _, rule := range config.PackageRules {
		ruled[rule.MatchDepNames[0]] = rule.RegistryURLs[0]
	}
	var found []string
	for _, manager := range config.CustomManagers {
		pattern := regexp.MustCompile(manager.MatchStrings[0])
		for name, text := range files {
			if !slices.ContainsFunc(manager.ManagerFilePatterns, func(p string) bool { return regexp.MustCompile(p[1 : len(p)-1]).MatchString(name) }) {
				continue
			}
			for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
				group := func(name string) string { return string(pattern.ExpandString(nil, "${"+name+"}", text, match)) }
				found = append(found, strings.Join([]string{
					name, cmp.Or(group("registryUrl"), group("registry"), ruled[group("depName")], "git"),
					cmp.Or(group("chart"), group("laterChart"), group("depName")), group("currentValue"),
				}, " "))
			}
		}
	}
	return found
}

func TestRenovateFindsTheExamplesPins(t *testing.T) {
	t.Parallel()
	examples := fixture.Read(t, filepath.Join(fixture.Root(), "docs", "examples"))
	examples["site/site.yaml"] = strings.Replace(examples["site/site.yaml"], "disable: [network-operator]", "", 1)
	w := newWorkspace(t, examples)
	var want []string
	// Offline, outdated knows nothing newer, and still lists the pins.
	for _, input := range []string{"--recipe=gpu-stack/recipe.yaml", "--recipe=adoption/recipe.yaml", "--recipe=fleet/recipe.yaml", "--recipe=site/types/hosted-gpu.yaml", "--site=site/site.yaml"} {
		var listed struct {
			Components []struct{ File, Source, Chart, Version string }
		}
		require.NoError(t, json.Unmarshal([]byte(w.exits(3, "outdated", input, "--offline", "--format", "json").stdout), &listed))
		require.NotEmpty(t, listed.Components)
		for _, pin := range listed.Components {
			want = append(want, strings.Join([]string{pin.File, pin.Source, pin.Chart, pin.Version}, " "))
		}
	}
	assert.ElementsMatch(t, want, renovateFinds(t, examples))
}

func TestRenovateTellsTheKindsOfSourceApart(t *testing.T) {
	t.Parallel()
	assert.ElementsMatch(t, []string{
		"recipe.yaml registry.example.com/charts broker 2.0.0", "recipe.yaml git https://git.example.com/addons.git v3.0.0",
	}, renovateFinds(t, fixture.Files{"recipe.yaml": `componentRefs:
  - name: local
    chart: other
    overrides:
      version: 9.9.9
  - name: queue # the broker
    chart: broker
    type: Helm
    source: "oci://registry.example.com/charts"
    version: "2.0.0"
  - name: addon
    source: https://git.example.com/addons.git
    path: addon
    tag: v3.0.0
`}))
}
