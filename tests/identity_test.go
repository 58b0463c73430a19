package tests

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

// changesOf returns the warnings of what a rerun changes or drops.
func changesOf(got outcome) []string {
	var changes []string
	for line := range strings.Lines(got.stderr) {
		if change, found := strings.CutPrefix(strings.TrimSpace(line), "warning: this run "); found {
			changes = append(changes, change)
		}
	}
	return changes
}

func scheduledProject() fixture.Files {
	return fixture.Files{
		"recipe.yaml": `componentRefs:
  - {name: web, namespace: web, source: "https://charts.example.com", version: 1.0.0}
  - {name: job, namespace: web, manifestFiles: [job.yaml]}`,
		"job.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: job}\nspec:\n  {{- with .Values.job.where }}\n  nodeSelector: {{ toYaml . | nindent 4 }}\n  {{- end }}\n",
		"registry.yaml": `components:
  - name: web
    nodeScheduling:
      system: {nodeSelectorPaths: [placement.labels], tolerationPaths: [tolerations]}
      accelerated: {taintStrPaths: [gate]}
  - {name: job, nodeScheduling: {accelerated: {nodeSelectorPaths: [where]}}}`,
	}
}

func TestARerunNamesWhatItForgets(t *testing.T) {
	t.Parallel()
	flags := []string{
		"--repo", repoURL, "--repo-path", "prod", "--app-name", "prod", "--argocd-name-prefix", "prod-", "--argocd-destination-name", "west",
		"--argocd-project", "platform", "--argocd-namespace", "gitops", "--system-node-selector", "pool=system", "--accelerated-node-selector", "pool=gpu",
		"--system-node-toleration", "dedicated=system:NoSchedule", "--workload-gate", "tuning:NoSchedule",
	}
	forgotten := []string{
		"changes the name prefix from prod- to none (--argocd-name-prefix)",
		"changes the project from platform to default for web, job (--argocd-project)",
		"changes the destination from west to in-cluster for web, job (--argocd-destination-name)",
		"changes the repository from " + repoURL + " to https://github.com/YOUR-ORG/YOUR-REPO.git (--repo)",
		"changes the path in the repository from prod to . (--repo-path)",
		"changes Argo CD's namespace from gitops to argocd (--argocd-namespace)",
		"drops scheduling for web: gate was tuning:NoSchedule, and is now unset; is a flag missing?",
		"drops scheduling for web: labels was pool=system, and is now unset; is a flag missing?",
		"drops scheduling for web: tolerations was dedicated=system:NoSchedule, and is now unset; is a flag missing?",
		"drops scheduling for job: nodeSelector was pool=gpu, and is now unset; is a flag missing?",
	}
	for deployer, want := range map[string][]string{
		"argocd":           append(slices.Clone(forgotten), "changes the root Application's name from prod to nvidia-stack (--app-name)"),
		"argocd-terraform": forgotten,
		"helm":             forgotten[6:],
	} {
		t.Run(deployer, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, scheduledProject())
			bare := []string{"bundle", "-r", "recipe.yaml", "-d", deployer, "-o", "out"}
			assert.Empty(t, changesOf(w.exits(0, slices.Concat(bare, flags)...)))
			assert.ElementsMatch(t, want, changesOf(w.exits(1, append(bare, "--check")...)))

			// Other values, another label's value and other numbers change nothing of the kind.
			w.write(fixture.Files{"recipe.yaml": strings.Replace(scheduledProject()["recipe.yaml"], "\n", "\n  - {name: first, namespace: web, source: \"https://charts.example.com\", version: 1.0.0}\n", 1)})
			relabelled := strings.Fields(strings.Replace(strings.Join(flags, " "), "pool=system", "pool=cpu", 1))
			assert.Empty(t, changesOf(w.exits(0, slices.Concat(bare, relabelled, []string{"--set", "web:a=1"})...)))
			w.write(scheduledProject())
			w.exits(0, slices.Concat(bare, flags, []string{"--set", "web:a=1"})...)
			assert.ElementsMatch(t, want, changesOf(w.exits(0, bare...)))
		})
	}
}

func TestARerunNamesAnotherDeployer(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, scheduledProject())
	w.bundle()
	assert.Equal(t, []string{"changes the deployer from argocd to helm (--deployer)"}, changesOf(w.exits(0, "bundle", "-r", "recipe.yaml", "-d", "helm", "-o", "bundle")))
}

func TestTheIdentityOfAFormat1BundleIsKnown(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, readArchive(t, release1+"site-input.txtar"))
	readArchive(t, release1+"site.txtar").Write(t, w.path("bundle"))
	site := []string{"bundle", "--site", "site.yaml", "-o", "bundle", "--check"}
	assert.Empty(t, changesOf(w.try(site...)))
	assert.ElementsMatch(t, []string{
		"changes the root Application's name from nvidia-stack to fleet (--app-name)",
		"changes the path in the repository from gitops to moved (--repo-path)",
	}, changesOf(w.exits(1, append(site, "--app-name", "fleet", "--repo-path", "moved")...)))
}

func TestARerunForFluxNamesWhatItForgets(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, scheduledProject())
	bare := []string{"bundle", "-r", "recipe.yaml", "-d", "flux", "-o", "out"}
	w.exits(0, append(bare, "--repo", repoURL, "--repo-path", "prod", "--flux-namespace", "gitops", "--system-node-selector", "pool=system")...)
	assert.ElementsMatch(t, []string{
		"changes the repository from " + repoURL + " to Flux's own (--repo)",
		"changes the path in the repository from prod to . (--repo-path)",
		"changes Flux's namespace from gitops to flux-system (--flux-namespace)",
		"drops scheduling for web: labels was pool=system, and is now unset; is a flag missing?",
	}, changesOf(w.exits(0, bare...)))
}
