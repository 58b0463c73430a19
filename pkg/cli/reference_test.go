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
		strings.TrimSuffix(command.UseLine(), " [flags]"), strings.NewReplacer("<", `\<`, "\n\n"+aboutDir, "").Replace(command.Long), strings.TrimSpace(strings.ReplaceAll(command.Example, "\n  ", "\n")))
	var shared []string
	for _, group := range groupFlags(command) {
		table := flagTable(group)
		if first, repeated := described[table]; repeated {
			shared = append(shared, fmt.Sprintf("[%s](#%s)", group.title, strings.ReplaceAll(first, " ", "-")))
		} else {
			described[table] = command.CommandPath()
			out.WriteString(table)
		}
	}
	if shared != nil {
		fmt.Fprintf(out, "\nShared flags: %s.\n", strings.Join(shared, ", "))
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
	out.WriteString("\nFor `diff`, `images`, `inspect`, `render` and `verify`, " + aboutDir + "\n")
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
