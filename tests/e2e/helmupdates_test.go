//go:build e2e

package e2e

import (
	"maps"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/e2e/internal/lab"
	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// asFlux stands for Helm 4 with the options that Flux gives it.
const asFlux = "flux"

// installAsFlux installs or upgrades a folder of a Flux bundle.
func installAsFlux(t *testing.T, shell lab.Shell, release, namespace, folder string) lab.Result {
	t.Helper()
	return shell.Try(t, lab.Helm4.Path(), "upgrade", "--install", release, folder, "--namespace="+namespace, "--create-namespace",
		"--server-side=true", "--force-conflicts", "--take-ownership")
}

// The figures of docs/accuracy.md come from this test's log, with AICR_E2E_FULL.
func TestDiffKnowsWhichUpdatesFailAHelmUpgrade(t *testing.T) {
	t.Parallel()
	random := 150
	if os.Getenv("AICR_E2E_FULL") != "" {
		random = 700
	}
	trials := drawTrials(t, []string{string(lab.Helm3), string(lab.Helm4), asFlux}, random)
	server, setting := startTrialServer(t)
	valid, _ := send(t, server, trials.all, newVersion, "create", "--dry-run=server")
	valid, _ = send(t, server, valid, oldVersion, "create", "--dry-run=server")
	theirs, ours := map[string]string{}, map[string]string{}
	for _, method := range trials.methods {
		own, shell := sentBy(method, valid), server.Shell(t)
		deployer, deploy := asFlux, func(bundle string) lab.Result {
			return installAsFlux(t, shell, method, "trials", bundle+"/001-"+method)
		}
		if method != asFlux {
			deployer, deploy = "helm", func(bundle string) lab.Result {
				return shell.Preferring(lab.Helm(method).Path()).Try(t, bundle+"/deploy.sh", "--no-wait", "--retries=0")
			}
		}
		for bundle, version := range map[string]func(updateTrial) string{"old": oldVersion, "new": newVersion} {
			// The server has the setting already, so only the bundles for diff hold it.
			merged(under("chart", chartOf(`{{ .Files.Get "trials.txt" }}`)), fixture.Files{
				"chart/trials.txt": streamOf(own, version), "setting.yaml": setting,
				"recipe.yaml": "componentRefs: [{name: " + method + ", namespace: trials, path: chart, allowSecrets: true}]",
			}).Write(t, shell.Dir)
			shell.Run(t, "aicr", "bundle", "--offline", "--recipe=recipe.yaml", "--deployer="+deployer, "--output="+bundle)
			fixture.Files{"recipe.yaml": "componentRefs: [{name: " + method + ", namespace: trials, path: chart, allowSecrets: true, rawPreManifestFiles: [setting.yaml]}]"}.Write(t, shell.Dir)
			shell.Run(t, "aicr", "bundle", "--offline", "--recipe=recipe.yaml", "--deployer="+deployer, "--output=whole-"+bundle)
		}
		installed := deploy("old")
		require.Zero(t, installed.ExitCode, installed.Stderr)
		settle(t, server, own)
		// Helm tries every object, and then lists what failed.
		failures := deploy("new").Stderr
		for _, trial := range own {
			theirs[trial.name] = regexp.MustCompile(`(cannot patch "|failed for object \S*/)` + trial.name + `[". ].{0,300}`).FindString(failures)
		}
		maps.Copy(ours, refusalsIn(runDiff(t, shell, "whole-old", "whole-new", "--offline", "--kube-version=1.34")))
	}
	trials.compare(t, theirs, ours)
}
