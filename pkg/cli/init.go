package cli

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

//go:embed starter.yaml
var starterRecipe string

//go:embed starter-settings.yaml
var starterSettings string

func newInit() *cobra.Command {
	return &cobra.Command{
		Use:     "init [FILE]",
		Short:   "Write a recipe and settings to start from",
		Long:    "Write a small recipe with comments, by default to recipe.yaml, and beside it an aicr.yaml\nfor Argo CD; - prints the recipe. An existing file is never replaced.",
		Example: "  aicr init\n  aicr bundle --repo https://git.example.com/gitops.git --save-config",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			name := append(args, "recipe.yaml")[0]
			if name == "-" {
				return printText(command, starterRecipe)
			}
			if info, err := os.Stat(name); err == nil && info.IsDir() {
				name = filepath.Join(name, "recipe.yaml")
			}
			if err := writeStarter(name); err != nil {
				return err
			}
			return writeStarterSettings(command, name)
		},
	}
}

func writeStarter(name string) error {
	at := problem.Position{File: name}
	if filepath.Ext(name) == ".json" {
		return problem.New(at, "the recipe to start from is YAML", "give the file a name that ends in .yaml")
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	err := create(name, starterRecipe)
	if errors.Is(err, fs.ErrExist) {
		return problem.New(at, "exists already", "name another file")
	}
	return err
}

func writeStarterSettings(command *cobra.Command, recipe string) error {
	name := filepath.Join(filepath.Dir(recipe), settings.FileName)
	_, folder, _ := git.Locate(filepath.Dir(recipe)) // outside a repository, it is taken for the top
	text, err := settings.Placed(starterSettings, filepath.Base(recipe), path.Join(folder, "bundle"))
	if err != nil {
		return err
	}
	if err := create(name, text); errors.Is(err, fs.ErrExist) {
		return printText(command, "Wrote "+recipe+", and left "+name+" as it is. Next:\n  aicr bundle -r "+markup.Shell(recipe)+" -d argocd --repo URL -o bundle\n")
	} else if err != nil {
		return err
	}
	next := "aicr bundle"
	if name != settings.FileName {
		next += " --config " + markup.Shell(name)
	}
	return printText(command, "Wrote "+recipe+" and "+name+". Next:\n  # set repo in "+name+", then\n  "+next+"\n")
}

func create(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
