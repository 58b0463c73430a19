package cli

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

//go:embed starter.yaml
var starterRecipe string

//go:embed starter-settings.yaml
var starterSettings string

//go:embed starter-overrides.yaml
var starterOverrides string

// starting holds the flags of init.
type starting struct {
	data    []string
	query   recipe.Query
	sources fetch.Options
}

func newInit() *cobra.Command {
	var s starting
	command := &cobra.Command{
		Use:   "init [FILE] | init [DIR] --data SOURCE [CRITERION...]",
		Short: "Write the files to start from",
		Long: `Write an aicr.yaml for Argo CD, with the repository, branch and path of the clone.

With --data, the bundle is composed from that catalogue by the criteria, and overrides.yaml
takes your own versions and values. Without criteria, init lists those that the catalogue has.
Without --data, it writes a small recipe with comments, by default to recipe.yaml; - prints it.
An existing file is never replaced.`,
		Example: `  aicr init --data 'https://github.com/NVIDIA/aicr.git//recipes?ref=v0.11.1' --service eks --accelerator h100 --os ubuntu --intent training
  aicr init`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(s.data) > 0 || s.query.Criteria != (recipe.Criteria{}) || s.query.Overlay+s.query.Profile != "" {
				return s.fromCatalogue(command, append(args, ".")[0])
			}
			return fromRecipe(command, append(args, "recipe.yaml")[0])
		},
	}
	addQueryFlags(command, &s.data, &s.query, &s.sources)
	return command
}

func fromRecipe(command *cobra.Command, name string) error {
	if name == "-" {
		return printText(command, starterRecipe)
	} else if filepath.Ext(name) == ".json" {
		return problem.New(problem.Position{File: name}, "the recipe to start from is YAML", "give the file a name that ends in .yaml")
	}
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		name = filepath.Join(name, "recipe.yaml")
	}
	if err := create(name, starterRecipe); errors.Is(err, fs.ErrExist) {
		return problem.New(problem.Position{File: name}, "exists already", "name another file")
	} else if err != nil {
		return err
	}
	err := writeStarterSettings(command, name, map[string][]string{"bundle.input.recipe": {filepath.Base(name)}})
	if errors.Is(err, fs.ErrExist) {
		return printText(command, "Wrote "+name+", and left "+settingsBeside(name)+" as it is. Next:\n  aicr bundle -r "+markup.Shell(name)+" -d argocd --repo URL -o bundle\n")
	}
	return err
}

func (s *starting) fromCatalogue(command *cobra.Command, dir string) error {
	if err := fetch.Check(s.sources); err != nil {
		return err
	}
	s.sources.Progress = command.ErrOrStderr()
	fetcher := fetch.New(s.sources)
	defer fetcher.Close()
	catalog, err := loadCatalog(command.Context(), fetcher, s.data, s.query, "")
	if err != nil {
		return err
	}
	if len(catalog.Choices("overlay")) == 0 {
		return problem.New(problem.Flag("data"), "has no overlays", "name the folder that holds overlays/; in AICR's repository that is recipes, as in URL//recipes?ref=TAG")
	} else if s.query.Criteria == (recipe.Criteria{}) && s.query.Overlay == "" {
		return printChoices(command, catalog)
	}
	_, warnings, err := catalog.Compose(s.query)
	if tell(command, "warning", warnings); err != nil {
		return err
	}
	overrides := filepath.Join(dir, "overrides.yaml")
	for _, name := range []string{settingsBeside(overrides), overrides} {
		if _, err := os.Lstat(name); err == nil {
			return problem.New(problem.Position{File: name}, "exists already", "edit it, or name another folder")
		}
	}
	keys := map[string][]string{
		"recipe.data": settings.PathsFrom(dir, "data", s.data), "recipe.overlay": strings.Fields(s.query.Overlay), "recipe.profile": strings.Fields(s.query.Profile),
		"bundle.input.overrides": {filepath.Base(overrides)}, "bundle.registry.mirrors": s.sources.Mirrors,
	}
	if s.sources.PlainHTTP {
		keys["bundle.registry.plainHTTP"] = []string{"true"}
	}
	if s.sources.CAFile != "" {
		keys["bundle.registry.caFile"] = settings.PathsFrom(dir, "ca-file", []string{s.sources.CAFile})
	}
	for name, value := range s.query.Criteria.Specific() {
		keys["recipe.criteria."+name] = []string{value}
	}
	if err := create(overrides, starterOverrides); err != nil {
		return err
	}
	return writeStarterSettings(command, overrides, keys)
}

func printChoices(command *cobra.Command, catalog *recipe.Catalog) error {
	var out strings.Builder
	for _, criterion := range choosable() {
		if choices := catalog.Choices(criterion); len(choices) > 0 && (criterion != "overlay" || out.Len() == 0) {
			fmt.Fprintf(&out, "  --%-12s %s\n", criterion, markup.Printable(strings.Join(choices, ", ")))
		}
	}
	return printText(command, "Nothing is written yet. Run aicr init again with those of these choices that describe your cluster:\n"+out.String())
}

func settingsBeside(name string) string { return filepath.Join(filepath.Dir(name), settings.FileName) }

// writeStarterSettings writes them beside an input that has just been written.
func writeStarterSettings(command *cobra.Command, input string, keys map[string][]string) error {
	name, origin := settingsBeside(input), git.OriginOf(command.Context(), filepath.Dir(input))
	keys["bundle.deployment.repoPath"], keys["bundle.deployment.revision"] = []string{path.Join(origin.Path, "bundle")}, strings.Fields(origin.Branch)
	next := "aicr bundle"
	if name != settings.FileName {
		next += " --config " + markup.Shell(name)
	}
	if origin.URL == "" {
		next = "# set repo in " + name + ", then\n  " + next
	} else {
		keys["bundle.deployment.repo"] = []string{origin.URL}
	}
	text, err := settings.Filled(starterSettings, keys)
	if err == nil {
		err = create(name, text)
	}
	if err != nil {
		return err
	}
	return printText(command, "Wrote "+input+" and "+name+". Next:\n  "+next+"\n")
}

func create(name, text string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
