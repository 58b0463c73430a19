package tests

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

const release2 = "testdata/release2/"

// forgottenIn returns the flags that a stopped run gives for keeping its settings.
func forgottenIn(got outcome) (flags []string) {
	for line := range strings.Lines(got.stderr) {
		if strings.HasPrefix(line, "    --") {
			flags = append(flags, strings.TrimSpace(line))
		}
	}
	return flags
}

// release2Flags returns, by deployer, those that made its bundle of release 2.
func release2Flags() map[string][]string {
	common := []string{
		"--system-node-selector pool=system", "--system-node-toleration dedicated=system:NoSchedule", "--accelerated-node-selector pool=gpu", "--workload-gate tuning:NoSchedule",
		"--set web:persistence.size=1Ti", "--set web:replicas=3", "--unset web:probe", "--set extra:enabled=true", "--set tuning:enabled=false", "--values extra:tuning.yaml",
		"--chart-mirror https://charts.example.com=https://mirror.example.com",
	}
	git := []string{"--repo " + repoURL, "--revision release", "--repo-path prod"}
	argoCD := []string{
		"--argocd-namespace gitops", "--argocd-project platform", "--argocd-destination-name west", "--argocd-name-prefix prod-", "--argocd-cascade-delete",
		"--argocd-revision-history-limit 0", "--argocd-sync-retry-limit 7",
	}
	return map[string][]string{
		"argocd":           slices.Concat(common, git, argoCD, []string{"--parallel", "--app-name prod", "--argocd-ordered-upgrades"}),
		"argocd-terraform": slices.Concat(common, git, argoCD, []string{"--parallel"}),
		"flux":             slices.Concat(common, git, []string{"--flux-namespace gitops"}),
		"helmfile":         common,
	}
}

func overRelease2(t *testing.T, bundle string) *workspace {
	t.Helper()
	w := newWorkspace(t, readArchive(t, release2+"input.txtar"))
	readArchive(t, release2+bundle+".txtar").Write(t, w.path("bundle"))
	return w
}

func TestEachForgottenSettingIsNamed(t *testing.T) {
	t.Parallel()
	for deployer, flags := range release2Flags() {
		t.Run(deployer, func(t *testing.T) {
			t.Parallel()
			w, bare := overRelease2(t, deployer), []string{"bundle", "-r", "recipe.yaml", "-d", deployer, "-o", "bundle"}
			before := w.read("bundle")
			recorded := strings.Split(strings.Replace(strings.Join(flags, "\n"), "tuning.yaml", "FILE", 1), "\n")
			shown := slices.Clone(recorded)
			if !strings.HasPrefix(deployer, "argocd") { // their files are only searched for the source
				shown[slices.Index(shown, "--chart-mirror https://charts.example.com=https://mirror.example.com")] = "--chart-mirror https://charts.example.com=URL"
			}
			assert.ElementsMatch(t, shown, forgottenIn(w.exits(2, bare...)), "from the files of release 2")
			assert.Equal(t, before, w.read("bundle"))

			w.exits(0, append(bare, strings.Fields(strings.Join(flags, " "))...)...)
			after := w.read("bundle")
			if deployer == "helmfile" {
				after = withoutHooks(after)
			}
			for _, name := range []string{"README.md", "provenance.yaml", "checksums.txt"} {
				before[name] = after[name]
			}
			if deployer != "flux" { // TestAFluxBundleOfRelease2KeepsItsReleases holds what changes there
				assert.Equal(t, before, after, "with the same flags, nothing that is deployed changes")
			}
			assert.ElementsMatch(t, recorded, forgottenIn(w.exits(2, bare...)), "from the record")
		})
	}
}

func TestAnEarlierBundleKeepsItsWildcardToleration(t *testing.T) {
	t.Parallel()
	w := overRelease2(t, "plain")
	w.write(fixture.Files{"recipe.yaml": strings.Replace(readFile(t, w.path("recipe.yaml")), "replicas: 1, ", "replicas: 2, ", 1)})
	assert.Equal(t, []string{"--system-node-toleration '*'"}, forgottenIn(w.exits(2, bundleArgs()...)), "the edit itself is on purpose")
	w.bundle("--system-node-toleration", "*")
	assert.Contains(t, w.read("bundle")["001-web/bundle-values.yaml"], "operator: Exists")
}

func TestAnEditHidesNoValueThatAnEarlierBundleWouldLose(t *testing.T) {
	t.Parallel()
	w := overRelease2(t, "argocd")
	w.write(fixture.Files{"recipe.yaml": readFile(t, w.path("recipe.yaml")) + "# edited\n"})
	lost := []string{"--set web:persistence.size=1Ti", "--set extra:enabled=true"}
	kept := slices.DeleteFunc(release2Flags()["argocd"], func(flag string) bool { return slices.Contains(lost, flag) })
	got := w.exits(2, strings.Fields("bundle -r recipe.yaml -d argocd -o bundle "+strings.Join(kept, " "))...)
	assert.Equal(t, lost, forgottenIn(got))
	assert.Contains(t, got.stderr, "may instead have gone with your edit")
}

func TestAnEarlierBundleShowsARetryLimitThatIsAnotherFlagsDefault(t *testing.T) {
	t.Parallel()
	w := overRelease2(t, "argocd")
	for name, text := range w.read("bundle") {
		w.write(fixture.Files{"bundle/" + name: strings.ReplaceAll(text, "limit: 7", "limit: 2")})
	}
	assert.Contains(t, forgottenIn(w.exits(2, bundleArgs("--force")...)), "--argocd-sync-retry-limit 2")
}

func TestASiteOfAnEarlierReleaseShowsItsFlags(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, readArchive(t, release1+"site-input.txtar"))
	readArchive(t, release1+"site.txtar").Write(t, w.path("bundle"))
	root := readFile(t, w.path("bundle/app-of-apps.yaml"))
	w.write(fixture.Files{"bundle/app-of-apps.yaml": strings.NewReplacer("nvidia-stack", "fleet", "targetRevision: main", "targetRevision: hotfix").Replace(root)})
	assert.Equal(t, []string{"--app-name fleet", "--revision hotfix"}, forgottenIn(w.exits(2, "bundle", "--site", "site.yaml", "-o", "bundle", "--force")))
}

func TestAMergeKeepsTheSettingsOfBothBranches(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Files{"recipe.yaml": twoCharts})
	w.runGit("init --quiet --initial-branch main")
	w.bundle()
	w.runGit("add .", "commit --quiet -m first", "switch --quiet --create other")
	w.bundle("--argocd-cascade-delete")
	w.runGit("commit --quiet --all -m other", "switch --quiet main")
	w.bundle("--revision", "release")
	w.runGit("commit --quiet --all -m main")
	require.Error(t, w.command("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "merge", "other").Run())

	assert.Equal(t, []string{"--argocd-cascade-delete"}, forgottenIn(w.exits(2, bundleArgs("--force", "--revision", "release")...)))
	w.bundle("--force", "--revision", "release", "--argocd-cascade-delete")
}

// withoutHooks takes from a helmfile bundle what it has gained since release 2.
func withoutHooks(files fixture.Files) fixture.Files {
	gained := regexp.MustCompile(`^(hooks\.sh|helm4\.yaml\.gotmpl|00[13]-\w+/(\w+\.env|\.gitignore))$`)
	maps.DeleteFunc(files, func(name, _ string) bool { return gained.MatchString(name) })
	for _, name := range []string{"helmfile.yaml", ".gitattributes"} {
		files[name] = regexp.MustCompile(`(?m)^(bases:\n.*\n|    hooks:\n(      .*\n)+|/(hooks\.sh|helm4\S+) -text\n)`).ReplaceAllString(files[name], "")
	}
	return files
}
