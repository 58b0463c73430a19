package cli

import (
	"slices"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
)

func TestEveryFlagHasItsPlaceInTheSettingsFile(t *testing.T) {
	for _, section := range []settings.Section{settings.Bundle, settings.Recipe, settings.Check} {
		command, _, err := newRoot().Find([]string{string(section)})
		require.NoError(t, err)
		var flags []string
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			isForOneRun := section == settings.Check && slices.Contains([]string{"base", "cluster", "format", "full"}, flag.Name)
			if !isForOneRun && !slices.Contains([]string{"config", "save-config", "drop", "allow-skew"}, flag.Name) {
				flags = append(flags, flag.Name)
			}
			_, isRefused := settings.Instead(flag.Name)
			// AICR's --snapshot is a flag of recipe, and another thing than that of the checks.
			assert.False(t, isRefused && (section != settings.Check || flag.Name != "snapshot"), "--%s exists, and is still listed as lacking", flag.Name)
		})
		assert.ElementsMatch(t, section.Flags(), flags, "each flag of aicr %s needs a row in the settings package's table", section)
	}
}

// A flag that cannot say what it was set to would be saved as something else.
func TestEveryFlagOfBundleSurvivesSaving(t *testing.T) {
	t.Chdir(t.TempDir())
	first, second := &settingsFile{command: newBundle()}, &settingsFile{command: newBundle(), section: settings.Bundle}
	want := settings.Flags{}
	for _, name := range settings.Bundle.Flags() {
		flag := first.command.Flags().Lookup(name)
		values := map[string][]string{"bool": {"true"}, "int": {"0"}, "string": {"no: #" + name}, "stringArray": {"a=1", "b=2"}}[flag.Value.Type()]
		for _, value := range values {
			require.NoError(t, first.command.Flags().Set(name, value))
			want[name] = values
		}
	}
	for _, forOneRun := range []string{"check", "force", "update-pins", "offline"} {
		delete(want, forOneRun)
	}
	revision, err := settings.Revise(settings.FileName, first.values())
	require.NoError(t, err)
	require.NoError(t, revision.Write())
	second.command.SetContext(t.Context())
	require.NoError(t, second.fill())
	assert.Equal(t, want, second.values())
}
