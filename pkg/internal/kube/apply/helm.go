package apply

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/update"
)

const (
	helmHook         = "helm.sh/hook"
	helmWeight       = "helm.sh/hook-weight"
	helmDeletePolicy = "helm.sh/hook-delete-policy"
)

// Helm is the policy of a release that someone installs with Helm or helmfile. Argo CD's annotations mean nothing to it.
type Helm struct {
	// LeavesCRDs is true if an upgrade applies nothing of the chart's crds folder.
	LeavesCRDs bool
}

// Flux is the policy of a HelmRelease. It is Helm's, but that Flux applies on the server, and uninstalls a release that has gone.
type Flux struct {
	Helm
	// Namespace is the release's own, which a bundle keeps from being deleted with it.
	Namespace string
	// IsClientSide is true if the HelmRelease turns server-side apply off.
	IsClientSide bool
}

// Applier implements Policy.
func (Helm) Applier() string { return "Helm" }

// Applier implements Policy.
func (Flux) Applier() string { return "Flux" }

// CreatesNamespace implements Policy. Every bundle's releases do.
func (Helm) CreatesNamespace() bool { return true }

// Treat implements Policy.
func (Helm) Treat(object Object) Treatment {
	if object.InCRDsFolder {
		return Treatment{Phases: CRDs}
	} else if !IsHelmHook(object.Annotations) {
		return Treatment{Phases: Sync}
	}
	return Treatment{
		IsHook: true, Phases: helmPhases(helmHooks(object.Annotations)), Wave: firstNumber(object, helmWeight),
		IsDeletedAfter:  object.lists(helmDeletePolicy, "hook-succeeded"),
		IsDeletedBefore: object.lists(helmDeletePolicy, "before-hook-creation") || len(object.listed(helmDeletePolicy)) == 0,
	}
}

// Treat implements Policy. Of a chart's crds folder, Flux takes only the CRDs.
func (f Flux) Treat(object Object) Treatment {
	if object.InCRDsFolder && !object.isCRD() {
		return Treatment{}
	}
	t := f.Helm.Treat(object)
	if !f.IsClientSide {
		t.Method = update.ServerSide
	}
	return t
}

// TreatUpdate implements Policy.
func (h Helm) TreatUpdate(_, current Object) Treatment { return h.Treat(current) }

// TreatUpdate implements Policy.
func (f Flux) TreatUpdate(_, current Object) Treatment { return f.Treat(current) }

// Adopts implements Policy.
func (Helm) Adopts() bool { return false }

// Adopts implements Policy. A HelmRelease takes ownership unless it is told not to.
func (Flux) Adopts() bool { return true }

func (Helm) advance([]Step, []Object) {}

func (Helm) compare(a, b Object, areHooks bool) int {
	if areHooks && a.Name != b.Name {
		return cmp.Compare(a.Name, b.Name)
	}
	return InstallRank(a.Kind) - InstallRank(b.Kind)
}

// NeedsKindBefore reports whether a first install looks up the kind of an object before it has applied crd, which is in the same
// chart. Helm looks up the kinds of all ordinary objects before it runs any hook, and that of a hook when its turn comes.
func NeedsKindBefore(object, crd Object) bool {
	if object.InCRDsFolder || crd.InCRDsFolder {
		return false
	}
	return !IsHelmHook(object.Annotations) || slices.Compare(turnInInstall(object), turnInInstall(crd)) < 0
}

// turnInInstall orders the objects of a chart's templates. Those that an install passes over come last.
func turnInInstall(object Object) []int {
	switch hooks, weight := helmHooks(object.Annotations), firstNumber(object, helmWeight); {
	case slices.Contains(hooks, "pre-install"):
		return []int{int(PreSync), weight}
	case !IsHelmHook(object.Annotations):
		return []int{int(Sync)}
	case slices.Contains(hooks, "post-install"):
		return []int{int(PostSync), weight}
	}
	return []int{int(PostDelete)}
}

// IsHelmHook reports whether annotations make a template's object a hook to Helm.
func IsHelmHook(annotations map[string]string) bool {
	_, isHook := annotations[helmHook]
	return isHook
}

// IsHelmTest reports whether they make it a test.
func IsHelmTest(annotations map[string]string) bool {
	return strings.Contains(annotations[helmHook], "test")
}

// helmHooks reads the annotation as Helm does, which unlike Argo CD takes any case.
func helmHooks(annotations map[string]string) []string {
	hooks := strings.Split(strings.ToLower(annotations[helmHook]), ",")
	for i, hook := range hooks {
		hooks[i] = strings.TrimSpace(hook)
	}
	return hooks
}

func helmPhases(hooks []string) (phases Phases) {
	for _, hook := range hooks {
		switch hook {
		case "pre-install", "pre-upgrade":
			phases |= PreSync
		case "post-install", "post-upgrade":
			phases |= PostSync
		case "pre-delete":
			phases |= PreDelete
		case "post-delete":
			phases |= PostDelete
		}
	}
	return phases
}
