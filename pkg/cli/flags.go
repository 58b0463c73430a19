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
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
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
	dashes := "--"
	if unknown.GetSpecifiedShortnames() != "" {
		dashes = "-"
	}
	if instead, isAICRs := settings.Instead(name); isAICRs {
		return problem.New(problem.Position{}, dashes+name+" is not supported", instead)
	}
	var known []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { known = append(known, flag.Name) })
	if nearest, found := problem.Nearest(name, known); found {
		help = "did you mean --" + nearest + "?"
	}
	return problem.New(problem.Position{}, "unknown flag "+dashes+name, help)
}

// explainingArguments answers a wrong number of arguments with the command's usage.
func explainingArguments(check cobra.PositionalArgs) cobra.PositionalArgs {
	if check == nil {
		return nil
	}
	return func(command *cobra.Command, args []string) error {
		if check(command, args) == nil {
			return nil
		}
		message := "an argument is missing"
		for taken, extra := range slices.Backward(args) {
			if check(command, args[:taken]) == nil {
				message = fmt.Sprintf("unexpected argument %q", extra)
				break
			}
		}
		return problem.New(problem.Position{}, message, "run it as aicr "+command.Use)
	}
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

func (o optionalInt) Type() string { return "int" }

func (o optionalInt) String() string {
	if *o.target == nil {
		return ""
	}
	return strconv.Itoa(**o.target)
}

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
	flags.StringArrayVar(&options.Mirrors, "chart-mirror", nil, "take the sources that start with FROM from TO instead, given as `FROM=TO`")
	addRegistryFlags(flags, options)
}
