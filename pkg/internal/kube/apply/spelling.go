package apply

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// Slip is a mistake in an annotation, for which a deployer ignores it in silence.
type Slip struct{ Annotation, Message, Remedy string }

// Spelling knows the annotations by which deployers order and apply objects.
type Spelling struct{ annotations problem.Slips }

// NewSpelling indexes them.
func NewSpelling() Spelling {
	return Spelling{problem.NewSlips(argoHook, argoDeletePolicy, syncOptions, application.WaveAnnotation, helmHook, helmWeight, helmDeletePolicy, resourcePolicy)}
}

// Slips returns those in an object's annotations that a policy would heed.
func (s Spelling) Slips(policy Policy, object Object) (slips []Slip) {
	_, isArgoCD := policy.(ArgoCD)
	for _, name := range slices.Sorted(maps.Keys(object.Annotations)) {
		meant, isSlip := s.meant(name)
		if !isArgoCD && !strings.HasPrefix(meant, "helm.sh/") {
			continue
		} else if _, isThereToo := object.Annotations[meant]; isSlip && !isThereToo {
			slips = append(slips, Slip{name, fmt.Sprintf("unknown annotation %q", name), fmt.Sprintf("did you mean %q?", meant)})
		}
		for _, item := range object.listed(name) {
			if err := checkItem(policy, object, name, item); err != nil {
				message, remedy := problem.Split(err)
				slips = append(slips, Slip{name, message, remedy})
			}
		}
	}
	return slips
}

// meant also knows Argo CD's annotations by the prefixes that people remember.
func (s Spelling) meant(name string) (meant string, isSlip bool) {
	if prefix, rest, _ := strings.Cut(name, "/"); slices.Contains([]string{"argoproj.io", "argocd.io", "argocd"}, prefix) {
		if meant = "argocd.argoproj.io/" + rest; slices.Contains([]string{argoHook, argoDeletePolicy, syncOptions, application.WaveAnnotation}, meant) {
			return meant, true
		}
	}
	if meant, isSlip = s.annotations.Meant(name); isSlip {
		return meant, true
	}
	return name, false
}

func checkItem(policy Policy, object Object, annotation, item string) error {
	var known []string
	switch annotation {
	case syncOptions:
		return application.CheckSyncOption(item)
	case application.WaveAnnotation, helmWeight:
		if _, err := strconv.Atoi(item); err != nil {
			return problem.New(problem.Position{}, fmt.Sprintf("%s is %q, which is no whole number", annotation, item), `write it like "-1"`)
		}
	case argoDeletePolicy:
		known = []string{"BeforeHookCreation", "HookFailed", "HookSucceeded"}
	case helmDeletePolicy:
		known = []string{"before-hook-creation", "hook-failed", "hook-succeeded"}
	case argoHook, helmHook:
		// One that has no phase at all is never applied, which is worse, and told by itself.
		if hook, phases := UnknownHook(policy, object); hook == item && policy.Treat(object).IsHook && policy.Treat(object).IsApplied() {
			known = phases
		}
	}
	if known != nil && !slices.Contains(known, item) {
		return problem.New(problem.Position{}, fmt.Sprintf("unknown value %q in %s", item, annotation), problem.Suggest(item, known))
	}
	return nil
}

// UnknownHook returns the first item of an object's hook annotations that means nothing under a policy, or "", and those that would.
func UnknownHook(policy Policy, object Object) (hook string, known []string) {
	if _, isArgoCD := policy.(ArgoCD); isArgoCD {
		known = []string{"PreSync", "Sync", "PostSync", "SyncFail", "PreDelete", "PostDelete", "Skip"}
		if hook = firstOutside(object.listed(argoHook), known); hook != "" {
			return hook, known
		}
	}
	return firstOutside(helmHooks(object.Annotations), helmEvents()), helmEvents()
}

// HasUnknownHelmHook reports whether annotations name a hook for which Helm drops the object.
func HasUnknownHelmHook(annotations map[string]string) bool {
	return IsHelmHook(annotations) && slices.ContainsFunc(helmHooks(annotations), func(hook string) bool { return !slices.Contains(helmEvents(), hook) })
}

func helmEvents() []string {
	return []string{"pre-install", "post-install", "pre-upgrade", "post-upgrade", "pre-delete", "post-delete", "pre-rollback", "post-rollback", "test", "test-success"}
}

func firstOutside(items, known []string) string {
	if i := slices.IndexFunc(items, func(item string) bool { return !slices.Contains(known, item) }); i >= 0 {
		return items[i]
	}
	return ""
}
