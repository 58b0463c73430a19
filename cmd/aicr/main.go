// Command aicr turns recipes for GPU Kubernetes clusters into GitOps bundles.
package main

import (
	"os"

	"github.com/aicr-bundler/aicr/pkg/cli"
)

func main() { os.Exit(cli.Main()) }
