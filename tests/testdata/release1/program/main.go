// Command program uses the Go API of release 1. With the argument "api" it
// lists that API instead.
package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/helm"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/terraform"
	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/recipe"
)

const text = `componentRefs:
  - {name: web, namespace: apps, source: https://charts.example.com, version: 1.2.3, dependencyRefs: [db], overrides: {replicas: 2}}
  - {name: db, namespace: data, source: oci://registry.example.com/charts, version: 4.5.6}
`

func main() {
	if len(os.Args) > 1 {
		listAPI()
		return
	}
	settings := argocd.Settings{Repo: "https://git.example.com/gitops.git", NamePrefix: "prod-"}
	fmt.Println("comparable:", settings != argocd.Settings{}, map[argocd.Settings]bool{settings: true}[settings])
	wholeBundle(settings)
	stepByStep(must(settings.Complete()))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wholeBundle(settings argocd.Settings) {
	options := func() bundler.Options {
		return bundler.Options{
			Recipe: "-", Stdin: strings.NewReader(text), OutputDir: "bundle", Deployer: "argocd", ArgoCD: settings,
			Set: []string{"web:replicas=3"}, Scheduling: bundler.Scheduling{}, Fetch: bundler.Fetch{Offline: true},
		}
	}
	result := must(bundler.Bundle(context.Background(), options()))
	for _, folder := range result.Folders {
		fmt.Println(folder.Wave, folder.Dir, folder.Shape, folder.Held)
	}
	fmt.Println(result.Written, result.Removed)
	for _, layer := range must(bundler.Explain(options(), "web:replicas")).Layers {
		fmt.Println(layer.Name, layer.Origin, layer.Value)
	}
	fmt.Println(bundler.Components(options()), bundler.Deployers()[:3])
}

func stepByStep(settings argocd.Settings) {
	parsed := must(recipe.Parse("recipe.yaml", []byte(text)))
	parsed.Fill(nil)
	var folders []localformat.Folder
	for _, c := range must(parsed.Ordered()) {
		own, _, err := localformat.Folders(localformat.Component{
			Name: c.Name, Namespace: c.Namespace, Upstream: &localformat.Upstream{Source: c.Source, Chart: c.Name, Version: c.Version},
		})
		folders = append(folders, must(own, err)...)
		fmt.Println(c.Name, c.Check(), c.Shape() == recipe.RepositoryChart, c.Shape().IsChart())
	}
	replicas := parsed.Components[0].Overrides.Field("replicas")
	fmt.Println(replicas.Text(), replicas.Origin().At, replicas.Origin().Stock)

	localformat.Number(folders)
	override := parsed.Components[0].ArgoCD
	children := listOf(must(settings.Child(folders[0], override)), must(settings.Child(folders[1], override)))
	files := must(localformat.Assemble(folders, must(argocd.Files(settings.Root(), folders, children, ""))))
	fmt.Println(files.Paths())
	fmt.Print(string(files["002-web/application.yaml"].Data))
	fmt.Println(helm.Files(folders, false).Paths(), terraform.Module(children, nil, "").Paths(), terraform.Parent([]string{"a"}, "").Paths())
}

func listOf[T any](items ...T) []T { return items }
