package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// explainFlagError answers an unknown flag with the nearest one, or says that
// it is one of AICR's that aicr lacks.
func explainFlagError(command *cobra.Command, err error) error {
	help := "see " + command.CommandPath() + " --help"
	unknown, ok := errors.AsType[*pflag.NotExistError](err)
	if !ok {
		return problem.New(problem.Position{}, err.Error(), help)
	}
	name := unknown.GetSpecifiedName()
	lacking := []string{
		"attest", "certificate-identity-regexp", "kubeconfig", "k", "insecure-tls", "image-refs", "dynamic", "set-file", "config", "serial", "split",
		"chart-name", "readiness-hooks", "storage-class", "shared-storage-class", "dra-eviction-node-label", "snapshot", "s", "criteria", "c",
		"profile", "criteria-strict", "inherit-from", "debug", "log-json",
	}
	dashes := "--"
	if unknown.GetSpecifiedShortnames() != "" {
		dashes = "-"
	}
	if slices.Contains(lacking, name) || slices.ContainsFunc([]string{"flux-", "fleet-", "terraform-", "argocd-sync-retry-backoff-"}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	}) {
		return problem.New(problem.Position{}, dashes+name+" is not supported", "leave it out; "+help)
	}
	var known []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	if nearest, found := problem.Nearest(name, known); found {
		help = "did you mean --" + nearest + "?"
	}
	return problem.New(problem.Position{}, "unknown flag "+dashes+name, help)
}

// once is a text flag that refuses a second, different value, which would silently replace the first.
type once struct {
	target *string
	isSet  bool
}

func (o *once) String() string { return *o.target }
func (o *once) Type() string   { return "string" }

func (o *once) Set(value string) error {
	if o.isSet && value != *o.target {
		return errors.New("the flag is given twice")
	}
	*o.target, o.isSet = value, true
	return nil
}

// optionalInt is a number flag for which 0 differs from not given.
type optionalInt struct{ target **int }

func (o optionalInt) String() string { return "" }
func (o optionalInt) Type() string   { return "int" }

func (o optionalInt) Set(text string) error {
	value, err := strconv.Atoi(text)
	if err != nil {
		return errors.New("not a whole number")
	}
	*o.target = &value
	return nil
}

// choice is a flag that takes one of a few words.
type choice struct {
	target  *string
	allowed []string
}

func (c choice) String() string { return *c.target }
func (c choice) Type() string   { return "string" }

func (c choice) Set(value string) error {
	if *c.target = strings.ToLower(value); !slices.Contains(c.allowed, *c.target) {
		return fmt.Errorf("use one of: %s", strings.Join(c.allowed, ", "))
	}
	return nil
}

// addFormat adds --format, whose default is the first of formats.
func addFormat(command *cobra.Command, shorthand string, formats ...string) *string {
	format := new(formats[0])
	command.Flags().VarP(choice{target: format, allowed: formats}, "format", shorthand, "output `FORMAT`: "+strings.Join(formats, ", "))
	complete(command, "format", cobra.FixedCompletions(formats, cobra.ShellCompDirectiveNoFileComp))
	return format
}

func addFetchFlags(flags *pflag.FlagSet, options *bundler.Fetch) {
	flags.BoolVar(&options.Offline, "offline", false, "make no request; use only the cache")
	flags.StringArrayVar(&options.Mirrors, "chart-mirror", nil, "redirect the sources that start with FROM (`FROM=TO`)")
	flags.BoolVar(&options.PlainHTTP, "plain-http", false, "speak HTTP instead of HTTPS to OCI registries")
	flags.StringVar(&options.CAFile, "ca-file", "", "also trust the certificate authorities in this PEM `FILE`")
}

// addInputFlags adds the flags that decide a component's values.
func addInputFlags(command *cobra.Command, options *bundler.Options) {
	flags := command.Flags()
	flags.VarP(&once{target: &options.Recipe}, "recipe", "r", "the recipe `FILE`, in YAML or JSON; - reads standard input")
	flags.Var(&once{target: &options.Site}, "site", "a site `FILE`, in place of a recipe")
	flags.StringSliceVar(&options.Clusters, "cluster", nil, "only this cluster of the site, by `NAME`")
	complete(command, "cluster", completeClusters(&options.Site))
	flags.Var(&once{target: &options.DataDir}, "data", "look for the recipe's files in `DIR` first, such as the recipes/ folder of an AICR checkout")

	flags.StringArrayVar(&options.ValueFiles, "values", nil, "add a values file (`component:FILE`)")
	flags.StringArrayVar(&options.Set, "set", nil, "set a value (`component:path=value`); enabled=false leaves the component out")
	flags.StringArrayVar(&options.SetString, "set-string", nil, "set a value as text (`component:path=value`)")
	flags.StringArrayVar(&options.SetJSON, "set-json", nil, "set a value from JSON (`component:path=JSON`)")
	flags.StringArrayVar(&options.Unset, "unset", nil, "remove a value, so that the chart's default applies (`component:path`)")
	for _, flag := range []string{"values", "set", "set-string", "set-json", "unset"} {
		complete(command, flag, completeComponents(options))
	}

	scheduling := &options.Scheduling
	flags.StringArrayVar(&scheduling.SystemNodeSelector, "system-node-selector", nil, "label of the system nodes (`key=value`)")
	flags.StringArrayVar(&scheduling.SystemNodeTolerations, "system-node-toleration", nil, "taint of the system nodes (`key=value:Effect`); by default all are tolerated")
	flags.StringArrayVar(&scheduling.AcceleratedNodeSelector, "accelerated-node-selector", nil, "label of the GPU nodes (`key=value`)")
	flags.StringArrayVar(&scheduling.AcceleratedNodeTolerations, "accelerated-node-toleration", nil, "taint of the GPU nodes (`key=value:Effect`); by default all are tolerated")
	flags.StringArrayVar(&scheduling.WorkloadSelector, "workload-selector", nil, "label of Pods that node tuning must not interrupt (`key=value`)")
	flags.StringVar(&scheduling.WorkloadGate, "workload-gate", "", "taint that keeps workloads off a node until it is tuned (`key=value:Effect`)")
	flags.IntVar(&scheduling.Nodes, "nodes", 0, "the number `N` of GPU nodes")
}
