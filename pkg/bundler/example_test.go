package bundler_test

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler"
	"github.com/aicr-bundler/aicr/pkg/bundler/deployer/argocd"
)

const recipe = `componentRefs:
  - name: gpu-operator
    namespace: gpu-operator
    source: https://charts.example.com
    version: v25.10.1
    dependencyRefs: [cert-manager]
    overrides: {driver: {version: "580.10"}}
  - {name: cert-manager, namespace: cert-manager, source: https://charts.example.com, version: v1.17.2}
`

func ExampleBundle() {
	dir, err := os.MkdirTemp("", "bundle")
	if err != nil {
		fmt.Println(err)
		return
	}
	defer os.RemoveAll(dir)

	result, err := bundler.Bundle(context.Background(), bundler.Options{
		Recipe: "-", Stdin: strings.NewReader(recipe), OutputDir: dir,
		Deployer: "argocd", ArgoCD: argocd.Settings{Repo: "https://git.example.com/gitops.git"},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, folder := range result.Folders {
		fmt.Println(folder.Wave, folder.Dir, folder.Shape)
	}
	// Output:
	// 0 001-cert-manager upstream chart
	// 1 002-gpu-operator upstream chart
}

func ExampleExplain() {
	options := bundler.Options{Recipe: "-", Stdin: strings.NewReader(recipe), SetString: []string{"gpu-operator:driver.version=590.20"}}
	explanation, err := bundler.Explain(options, "gpu-operator:driver.version")
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, layer := range explanation.Layers {
		fmt.Println(layer.Name, layer.Value)
	}
	// Output:
	// overrides "580.10"
	// --set-string "590.20"
}
