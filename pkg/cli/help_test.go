package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFlagStandsInTheSectionOfItsJob(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ command, flag, section string }{
		{"bundle", "nodes", "Scheduling and storage"},
		{"recipe", "nodes", "Criteria"},
		{"recipe", "platform", "Criteria"},
		{"mirror", "platform", "Flags"},
		{"inspect", "offline", "Fetching"},
		{"update", "set", "Values"},
		{"update", "nodes", ""},
		{"outdated", "set", ""},
		{"explain", "storage-class", ""},
	} {
		command, _, err := newRoot().Find([]string{c.command})
		require.NoError(t, err)
		var sections []string
		for _, group := range groupFlags(command) {
			if group.flags.Lookup(c.flag) != nil {
				sections = append(sections, group.title)
			}
		}
		assert.NotNil(t, command.Flag(c.flag), "a flag that the help leaves out still works")
		assert.Equal(t, c.section, strings.Join(sections, ", "), "%s --%s", c.command, c.flag)
	}
}
