package cli

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
)

// addFolderSettings adds --config to a command that reads a folder and has its RunE. That always gets the folder
// among its arguments: if folderIn finds none there, the settings file's comes first.
func addFolderSettings(command *cobra.Command, folderIn func(args []string) string) *settingsFile {
	file := &settingsFile{command: command, section: settings.Check}
	command.Flags().Var(&once{target: &file.name}, "config", "read settings from `FILE`; a flag wins over the file, or adds to its list (default the aicr.yaml that is about DIR)")
	run := command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		dir := folderIn(args)
		if err := file.fillFor(dir); err != nil {
			return err
		}
		if dir == "" {
			args = slices.Insert(args, 0, file.file.Folder())
		}
		return file.taken.Relocate(run(command, args))
	}
	return file
}

// fillFor is fill for a command that reads dir or, if that is empty, the file's own folder.
func (f *settingsFile) fillFor(dir string) error {
	if f.typed = f.values(); f.name == "" && dir != "" {
		if f.name = settings.Find(dir); f.name == "" {
			return nil
		}
	} else if f.name == "" {
		f.name = settings.Nearest()
	}
	// A file of that name that is of another kind is told as such.
	if _, err := os.Lstat(f.path()); f.name == "" && errors.Is(err, fs.ErrNotExist) {
		return problem.New(problem.Position{}, "no folder is named, and there is no "+settings.FileName+" here", "run it as aicr "+f.command.Use)
	}
	if err := f.fill(); err != nil || dir != "" {
		return err
	}
	return f.file.CheckFolder(f.command.Context())
}

// leaveOutside goes without the repositories of this machine that a committed file names, since a report would quote them.
func (f *settingsFile) leaveOutside() {
	for {
		outside, found := f.taken.Outside(f.command.Context(), f.typed)
		if !found {
			return
		}
		tell(f.command, "warning", []string{outside.At.String() + " names a repository on this machine, from which nothing is rendered; if you trust it, pass it with --" + outside.Flag()})
		f.taken = slices.DeleteFunc(f.taken, func(s settings.Setting) bool { return s.At == outside.At && s.Value == outside.Value })
	}
}

// anchorRoots makes a root that the file names absolute where it would be taken for another file: --root is looked for in dir first.
func (f *settingsFile) anchorRoots(roots []string, dir string) {
	for i, root := range roots {
		inDir := filepath.Join(dir, root)
		if !slices.Contains(f.typed["root"], root) && inDir != root && !isMissing(inDir) {
			roots[i], _ = filepath.Abs(root) // dir was found from the working directory
		}
	}
}

func lastArgument(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[len(args)-1]
}

// leadingFolder is for a command whose folder may be followed by names. Under a settings file, a word that is no folder is such a name.
func leadingFolder(args []string) string {
	if len(args) == 0 {
		return ""
	}
	info, err := os.Stat(args[0])
	if (err == nil && info.IsDir()) || oci.IsLocation(args[0]) || strings.Contains(args[0], "/") || settings.Nearest() == "" {
		return args[0]
	}
	return ""
}
