package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
)

// helmVersion is a flag for one of the built-in Helms.
type helmVersion helmchart.Helm

func (h *helmVersion) Type() string   { return "version" }
func (h *helmVersion) String() string { return string(*h) }

func (h *helmVersion) Set(text string) error {
	if helm := helmchart.Helm(text); helm != helmchart.Helm3 && helm != helmchart.Helm4 {
		return errors.New("write 3 or 4")
	}
	*h = helmVersion(text)
	return nil
}

func addHelmVersion(command *cobra.Command, target *helmchart.Helm, fallback string) {
	command.Flags().Var((*helmVersion)(target), "helm-version", fmt.Sprintf(
		"render charts with this built-in Helm `VERSION`: 3 is %s, as in Argo CD 3.3 and 3.4, and 4 is %s, as in Argo CD 3.5 (default %s)", helmchart.Helm3Release, helmchart.Helm4Release, fallback))
	complete(command, "helm-version", cobra.FixedCompletions([]string{string(helmchart.Helm3), string(helmchart.Helm4)}, cobra.ShellCompDirectiveNoFileComp))
}
