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
var starterRecipe []byte

func newInit() *cobra.Command {
	return &cobra.Command{
		Use:     "init [FILE]",
		Short:   "Write a recipe to start from",
		Long:    "Write a small recipe with comments, by default to recipe.yaml. An existing file is never replaced.",
		Example: "  aicr init\n  aicr bundle -r recipe.yaml -d argocd --repo https://git.example.com/gitops.git -o bundle",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			name := append(args, "recipe.yaml")[0]
			if info, err := os.Stat(name); err == nil && info.IsDir() {
				name = filepath.Join(name, "recipe.yaml")
			}
			file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
			if errors.Is(err, fs.ErrExist) {
				return problem.New(problem.Position{File: name}, "exists already", "name another file")
			} else if err != nil {
				return err
			}
			_, err = file.Write(starterRecipe)
			if err = errors.Join(err, file.Close()); err != nil {
				return err
			}
			return printText(command, "Wrote "+name+". Next:\n  aicr bundle -r "+markup.Shell(name)+" -d argocd --repo URL -o bundle\n")
		},
	}
}
