package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/upkeep"
)

func newExplain() *cobra.Command {
	var options bundler.Options
	var input upkeep.Input
	var helm helmchart.Helm
	var file *settingsFile
	command := &cobra.Command{
		Use:   "explain component:path [--config FILE | --recipe FILE | --site FILE --cluster NAME]",
		Short: "Show each layer that set a value, and which one won",
		Long:  "Show each layer that set a value, from the weakest to the one that won. Pass the same\ninputs and value flags as to aicr bundle. The scheduling and storage flags of aicr bundle\nwork too, though they are not listed here.",
		Example: `  aicr explain gpu-operator:driver.version
  aicr explain gpu-operator:driver.version -r recipe.yaml --set gpu-operator:driver.version=580.10
  aicr explain gpu-operator:daemonsets.tolerations --site site.yaml --cluster tenant-a`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			options.Stdin = command.InOrStdin()
			explanation, err := bundler.ExplainContext(helmchart.WithHelm(command.Context(), helm), withInput(options, input), args[0])
			if err != nil {
				return err
			}
			if explanation.Disabled {
				tell(command, "note", []string{"the component is disabled, so the bundle leaves it out"})
			}
			for i, layer := range explanation.Layers {
				explanation.Layers[i].Origin = file.taken.Locate(layer.Origin)
			}
			return printReport(command, describeLayers(args[0], explanation.Layers))
		},
	}
	file = addInputFlags(command, &input)
	addImageMirror(command, &options)
	addHelmVersion(command, &helm, "3")
	hideFlags(command, schedulingFlags)
	addFetchFlags(command.Flags(), &options.Fetch)
	command.ValidArgsFunction = file.completing(completeComponents(&input))
	return command
}

func describeLayers(target string, layers []bundler.Layer) string {
	if len(layers) == 0 {
		return "No layer sets " + target + ". If a chart has a default for it, that applies.\n"
	}
	var out strings.Builder
	for i, layer := range layers {
		fmt.Fprintf(&out, "%d. %s", i+1, layer.Name)
		if layer.Origin != "" && !strings.HasPrefix(layer.Origin, layer.Name+" ") {
			fmt.Fprintf(&out, " (%s)", layer.Origin)
		}
		if i == len(layers)-1 {
			out.WriteString("  <- wins")
		}
		if layer.Withheld {
			layer.Value = "(withheld, since it may come from a file that Git ignores)"
		} else if layer.Value == "" {
			layer.Value = "(removed)"
		}
		out.WriteString("\n     " + strings.ReplaceAll(layer.Value, "\n", "\n     ") + "\n")
	}
	return out.String()
}
