package argocd_test

import (
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
)

func ExampleGenerate() {
	folders, _, err := localformat.Folders(localformat.Component{
		Name: "web", Namespace: "apps", Values: []byte("replicas: 2\n"),
		Upstream: &localformat.Upstream{Source: "https://charts.example.com", Chart: "web", Version: "1.2.3"},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	localformat.Number(folders)

	generated, err := argocd.Generate(argocd.Settings{Repo: "https://git.example.com/gitops.git"}, argocd.Bundle{Folders: folders})
	if err != nil {
		fmt.Println(err)
		return
	}
	files, err := localformat.Assemble(folders, generated.Files)
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(files.Paths())
	fmt.Println(generated.Children[0].Spec.Sources.Chart.Helm.ValueFiles)
	// Output:
	// [001-web/application.yaml 001-web/bundle-values.yaml app-of-apps.yaml argocd-cm-patch.yaml]
	// [$values/001-web/bundle-values.yaml]
}
