package cli

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

//go:embed starter.yaml
var starterRecipe string

func newInit() *cobra.Command {
	return &cobra.Command{
		Use:     "init [FILE]",
		Short:   "Write a recipe to start from",
		Long:    "Write a small recipe with comments, by default to recipe.yaml; - prints it. An existing file\nis never replaced.",
		Example: "  aicr init\n  aicr bundle -r recipe.yaml -d argocd --repo https://git.example.com/gitops.git -o bundle",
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
			return printText(command, "Wrote "+name+". Next:\n  aicr bundle -r "+markup.Shell(name)+" -d argocd --repo URL -o bundle\n")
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
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return problem.New(at, "exists already", "name another file")
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(starterRecipe)
	return errors.Join(err, file.Close())
}
