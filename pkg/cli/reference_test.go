package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
)

// describeCommand prints a group of flags once. described has the first command with each table.
func describeCommand(out *strings.Builder, command *cobra.Command, described map[string]string) {
	fmt.Fprintf(out, "\n## %s\n\n```text\n%s\n```\n\n%s\n\n```text\n%s\n```\n", command.CommandPath(),
		strings.TrimSuffix(command.UseLine(), " [flags]"), strings.ReplaceAll(command.Long, "<", `\<`), strings.TrimSpace(strings.ReplaceAll(command.Example, "\n  ", "\n")))
	for _, group := range groupFlags(command) {
		table := flagTable(group)
		if first, repeated := described[table]; repeated {
			fmt.Fprintf(out, "\n%s: as for [%s](#%s).\n", group.title, first, strings.ReplaceAll(first, " ", "-"))
		} else {
			described[table] = command.CommandPath()
			out.WriteString(table)
		}
	}
}

func flagTable(group flagGroup) string {
	out := &strings.Builder{}
	fmt.Fprintf(out, "\n| %s | Meaning |\n|---|---|\n", group.title)
	group.flags.VisitAll(func(flag *pflag.Flag) {
		argument, usage := pflag.UnquoteUsage(flag)
		name := strings.TrimSpace("--" + flag.Name + " " + argument)
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		if flag.Value.Type() == "string" && flag.DefValue != "" {
			usage += " (default " + flag.DefValue + ")"
		}
		if strings.HasPrefix(flag.Value.Type(), "stringA") || strings.HasPrefix(flag.Value.Type(), "stringS") {
			usage += "; repeatable"
		}
		fmt.Fprintf(out, "| `%s` | %s |\n", name, strings.ReplaceAll(usage, "<", `\<`))
	})
	return out.String()
}

func TestCLIReferenceIsFresh(t *testing.T) {
	const file = "../../docs/user/cli-reference.md"
	root := newRoot()
	var out strings.Builder
	fmt.Fprintf(&out, "# CLI reference\n\n<!-- Generated from the commands by make docs. -->\n\n```text\n%s\n```\n\n", root.Long)
	out.WriteString("`aicr --version` prints the version, and `aicr completion bash|zsh|fish|powershell` a script for the shell.\n")
	described := map[string]string{}
	for _, command := range root.Commands() {
		describeCommand(&out, command, described)
	}
	if os.Getenv("UPDATE") != "" {
		require.NoError(t, os.WriteFile(file, []byte(out.String()), 0o644))
	}
	committed, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, out.String(), string(committed), "run make docs")
}
