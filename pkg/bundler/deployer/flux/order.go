package flux

import (
	"fmt"
	"strings"
)

// Flux asks only whether the releases in dependsOn are ready. One that a commit leaves alone stays so, whatever happens
// to those before it, and so does one whose change is not yet applied. So each release has a state, which changes with
// it and with all that it waits for, and its dependants wait until it is ready in that state.
const (
	// orderFile patches the states in, so that a change to one folder rewrites no other.
	orderFile = "order.yaml"

	stateAnnotation = "aicr-bundler.github.io/state"
	// afterAnnotation lists the states that a release waits for.
	afterAnnotation = "aicr-bundler.github.io/after"
	// requestAnnotation has a release look at its own dependencies again. That is no upgrade.
	requestAnnotation = "reconcile.fluxcd.io/requestedAt"
)

type dependency struct {
	Name      string `yaml:"name"`
	ReadyExpr string `yaml:"readyExpr"`
}

// readyExpr replaces Flux's own check, which its last two lines repeat. flux reconcile makes requests too, so a request is not compared with the state.
func readyExpr() string {
	return fmt.Sprintf(`self.metadata.annotations['%s'].contains(dep.metadata.annotations['%s']) &&
dep.status.lastHandledReconcileAt == dep.metadata.annotations['%s'] &&
dep.status.observedGeneration == dep.metadata.generation &&
dep.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')
`, afterAnnotation, stateAnnotation, requestAnnotation)
}

// statePatch gives a release its state.
type statePatch = object[struct{}]

// stateOf takes the digest of all that is the release's own, and the patches of those that it waits for.
func stateOf(release helmRelease, content string, awaited []statePatch) statePatch {
	var after []string
	for _, earlier := range awaited {
		after = append(after, earlier.Metadata.Annotations[stateAnnotation])
	}
	state := digest(append(after, content)...)
	annotations := map[string]string{stateAnnotation: state, requestAnnotation: state}
	if after != nil {
		annotations[afterAnnotation] = strings.Join(after, " ")
	}
	return statePatch{APIVersion: release.APIVersion, Kind: release.Kind, Metadata: metadata{release.Metadata.Name, release.Metadata.Namespace, annotations}}
}
