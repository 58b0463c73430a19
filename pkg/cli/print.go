package cli

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
)

func printJSON[T any](command *cobra.Command, document T) error {
	encoder := json.NewEncoder(command.OutOrStdout())
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func printText(command *cobra.Command, text string) error {
	_, err := io.WriteString(command.OutOrStdout(), text)
	return err
}

// tell writes messages, each after a label such as "warning".
func tell(command *cobra.Command, label string, messages []string) {
	for _, message := range messages {
		fmt.Fprintf(command.ErrOrStderr(), "%s: %s\n", label, markup.Printable(message))
	}
}
