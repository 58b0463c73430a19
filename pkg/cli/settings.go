package cli

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// settingsFile fills the flags of a command that are not given from a section of the settings file.
type settingsFile struct {
	command *cobra.Command
	section settings.Section
	// inputs are the flags with any of which a run does not look for aicr.yaml.
	inputs []string
	name   string
	// isSaved is --save-config, with which the file need not exist.
	isSaved bool
	taken   settings.Taken
}

// addSettings adds --config to a command that has its RunE.
func addSettings(command *cobra.Command, section settings.Section, inputs ...string) *settingsFile {
	file := &settingsFile{command: command, section: section, inputs: inputs}
	command.Flags().Var(&once{target: &file.name}, "config", "read settings from `FILE`; a flag wins over the file (default aicr.yaml, if no input is given)")
	run := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		warnings, err := file.fill()
		if err != nil {
			return err
		}
		tell(command, "warning", warnings)
		return file.taken.Relocate(run(command, args))
	}
	return file
}

func (f *settingsFile) fill() (warnings []string, err error) {
	flags, name := f.command.Flags(), cmp.Or(f.name, settings.FileName)
	_, err = os.Lstat(name)
	if isAbsent := errors.Is(err, fs.ErrNotExist); (isAbsent && (f.name == "" || f.isSaved)) || (f.name == "" && slices.ContainsFunc(f.inputs, flags.Changed)) {
		return nil, nil
	}
	file, err := settings.Load(name, f.command.InOrStdin())
	var problems problem.List
	problems.Collect(err)
	problems.Collect(file.Check(f.section))
	f.taken, warnings = file.Beside(f.section, f.values())
	problems.Collect(file.CheckComposed(f.taken))
	for _, setting := range f.taken {
		// A command reads those settings that it has flags for.
		if flag := flags.Lookup(setting.Flag()); flag != nil {
			if err := flag.Value.Set(setting.Value); err != nil {
				problems.Add(setting.At, "this is no value for --"+flag.Name, err.Error())
			}
			flag.Changed = true
		}
	}
	return warnings, problems.Err()
}

// values returns the flags that are set, as they would be typed.
func (f *settingsFile) values() settings.Flags {
	values := settings.Flags{}
	f.command.Flags().VisitAll(func(flag *pflag.Flag) {
		if list, isList := flag.Value.(pflag.SliceValue); flag.Changed && isList {
			values[flag.Name] = list.GetSlice()
		} else if flag.Changed {
			values[flag.Name] = []string{flag.Value.String()}
		}
	})
	return values
}

// completing lets a completion see the inputs that the file names.
func (f *settingsFile) completing(completion cobra.CompletionFunc) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if f.name != "-" {
			_, _ = f.fill() // what can be read of it is of use
		}
		return completion(command, args, typed)
	}
}

// revise returns the file with the run's flags in it, not yet written.
func (f *settingsFile) revise() (*settings.Revision, error) {
	if check, _ := f.command.Flags().GetBool("check"); check {
		return nil, problem.New(problem.Flag("save-config"), "cannot be combined with --check, which writes nothing", "give one or the other")
	}
	return settings.Revise(cmp.Or(f.name, settings.FileName), f.values())
}

func saveSettings(command *cobra.Command, revision *settings.Revision) error {
	tell(command, "warning", revision.Warnings)
	if !revision.IsChanged {
		tell(command, "note", []string{revision.Name + " has these settings already"})
		return nil
	}
	if err := revision.Write(); err != nil {
		return err
	}
	again := "aicr bundle"
	if revision.Name != settings.FileName {
		again += " --config " + markup.Shell(revision.Name)
	}
	tell(command, "note", []string{"saved the settings to " + revision.Name + "; commit it, and from now on run " + again})
	return nil
}
