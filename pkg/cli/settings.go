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
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
	"github.com/aicr-bundler/aicr/pkg/internal/upkeep"
)

// settingsFile fills the flags of a command that are not given from a section of the settings file.
type settingsFile struct {
	command *cobra.Command
	section settings.Section
	// inputs are the flags with any of which a run does not look for aicr.yaml.
	inputs []string
	// input, if the command takes that of a bundle, gets what the file has beside flags.
	input *upkeep.Input
	name  string
	// isSaved is --save-config, with which the file need not exist.
	isSaved bool
	// drops is --drop, which with --save-config takes settings out of the file.
	drops []string

	// typed are the flags of the command line, and taken what the file adds, if it is read.
	typed  settings.Flags
	file   settings.File
	taken  settings.Taken
	isRead bool
}

// addSettings adds --config to a command that has its RunE.
func addSettings(command *cobra.Command, section settings.Section, inputs ...string) *settingsFile {
	file := &settingsFile{command: command, section: section, inputs: inputs}
	command.Flags().Var(&once{target: &file.name}, "config", "read settings from `FILE`; a flag wins over the file, or adds to its list (default aicr.yaml, if no input is given)")
	run := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := file.fill(); err != nil {
			return err
		}
		return file.taken.Relocate(run(command, args))
	}
	return file
}

func (f *settingsFile) path() string { return cmp.Or(f.name, settings.FileName) }

func (f *settingsFile) fill() error {
	flags := f.command.Flags()
	f.typed = f.values()
	_, err := os.Lstat(f.path())
	isAbsent, hasOwnInput := errors.Is(err, fs.ErrNotExist), slices.ContainsFunc(f.inputs, flags.Changed)
	if f.isRead = (f.isSaved && !isAbsent) || (!f.isSaved && (f.name != "" || (!isAbsent && !hasOwnInput))); !f.isRead {
		return nil
	}
	file, err := settings.Load(f.path(), f.command.InOrStdin())
	return problem.All(err, f.take(file))
}

// take sets the flags that the file has and the command line lacks.
func (f *settingsFile) take(file settings.File) error {
	flags := f.command.Flags()
	var problems problem.List
	problems.Collect(file.Check(f.section))
	f.taken = file.Beside(f.section, f.typed)
	problems.Collect(f.drop())
	problems.Collect(file.CheckComposed(f.taken))
	if f.section == settings.Check {
		f.leaveOutside()
	}
	for _, setting := range f.taken {
		// A command reads those settings that it has flags for.
		if flag := flags.Lookup(setting.Flag()); flag != nil {
			if err := f.set(flag, setting); err != nil {
				problems.Add(setting.At, "this is no value for --"+flag.Name, err.Error())
			}
			flag.Changed = true
		}
	}
	isCheck, _ := flags.GetBool("check") // not every command has it
	problems.Collect(f.taken.CheckPlaces(f.command.Context(), f.typed, isCheck))
	f.file = file
	if f.input != nil {
		f.completeInput()
	}
	return problems.Err()
}

func (f *settingsFile) completeInput() {
	in, query := f.input, f.file.Query()
	if in.Settings = f.taken; len(f.file.Flags()["output"]) > 0 && !oci.IsLocation(f.file.Folder()) {
		in.Output = f.file.Folder()
	}
	if in.Recipe+in.Site == "" {
		in.Criteria, in.Overlay, in.Profile = query.Criteria, query.Overlay, cmp.Or(in.Profile, query.Profile)
	}
}

func (f *settingsFile) set(flag *pflag.Flag, setting settings.Setting) error {
	if list, isList := flag.Value.(pflag.SliceValue); isList && f.typed[flag.Name] != nil {
		return list.Replace(f.taken.Join(flag.Name, f.typed[flag.Name]))
	}
	return flag.Value.Set(setting.Value)
}

func (f *settingsFile) drop() error {
	kept, dropped, err := f.taken.Without(f.drops)
	if f.isSaved {
		f.taken = kept
		for _, drop := range f.drops {
			if _, named, _ := dropped.Without([]string{drop}); len(named) == 0 {
				tell(f.command, "note", []string{"--drop " + markup.Shell(drop) + " takes nothing out of " + f.path()})
			}
		}
		return err
	}
	for _, setting := range dropped {
		tell(f.command, "note", []string{setting.At.String() + " still gives --" + setting.Flag() + "; with --save-config, --drop takes it out of the file too"})
	}
	return nil
}

// origin says which settings are those of the output folder's own file. Another folder's file has no say in what this one had.
func (f *settingsFile) origin(output string) settings.Origin {
	file := f.file
	if !f.isRead && !f.isSaved {
		file, _ = settings.Load(f.path(), nil) // a run that does not read the file does not mind its faults
	}
	origin := settings.Origin{Typed: f.typed, File: f.path(), Saved: file.Flags(), IsRead: f.isRead}
	switch isForAny := origin.Saved["output"] == nil || oci.IsLocation(output); {
	case f.isSaved:
		origin.Saved = f.values()
	case !origin.Saved.WritesTo(cmp.Or(output, ".")) && (!f.isRead || !isForAny):
		return settings.Origin{Typed: f.values()}
	}
	return origin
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
			_ = f.fill() // what can be read of it is of use
		}
		return completion(command, args, typed)
	}
}

// revise returns the file with the run's flags in it, not yet written.
func (f *settingsFile) revise() (*settings.Revision, error) {
	if check, _ := f.command.Flags().GetBool("check"); check {
		return nil, problem.New(problem.Flag("save-config"), "cannot be combined with --check, which writes nothing", "give one or the other")
	}
	if saved := f.file.Flags(); f.typed.AreForOtherThan(saved) {
		return nil, problem.New(problem.Flag("save-config"), f.path()+" has the settings of another input and another output, which this run would take over",
			"name a file for this bundle with --config; to move that bundle instead, edit "+f.path())
	}
	values := f.values()
	for _, setting := range f.taken {
		// A flag may print a value otherwise than the file has it.
		if name := setting.Flag(); f.typed[name] == nil && len(values[name]) == 1 {
			values[name] = []string{setting.Value}
		}
	}
	return settings.Revise(f.path(), values)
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
