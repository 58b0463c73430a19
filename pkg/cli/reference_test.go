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

func describeCommand(out *strings.Builder, command *cobra.Command) {
	fmt.Fprintf(out, "\n## %s\n\n```text\n%s\n```\n\n%s\n\n```text\n%s\n```\n", command.CommandPath(),
		strings.TrimSuffix(command.UseLine(), " [flags]"), strings.ReplaceAll(command.Long, "<", `\<`), strings.TrimSpace(strings.ReplaceAll(command.Example, "\n  ", "\n")))
	if !command.HasFlags() {
		return
	}
	out.WriteString("\n| Flag | Meaning |\n|---|---|\n")
	command.Flags().VisitAll(func(flag *pflag.Flag) {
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
}

func TestCLIReferenceIsFresh(t *testing.T) {
	const file = "../../docs/user/cli-reference.md"
	root := newRoot()
	var out strings.Builder
	fmt.Fprintf(&out, "# CLI reference\n\n<!-- Generated from the commands by make docs. -->\n\n```text\n%s\n```\n\n", root.Long)
	out.WriteString("`aicr --version` prints the version, and `aicr completion bash|zsh|fish|powershell` a script for the shell.\n")
	for _, command := range root.Commands() {
		describeCommand(&out, command)
	}
	if os.Getenv("UPDATE") != "" {
		require.NoError(t, os.WriteFile(file, []byte(out.String()), 0o644))
	}
	committed, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, out.String(), string(committed), "run make docs")
}
