package walk

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Spec is an Application's spec, as far as it bears on what is deployed.
type Spec struct {
	Project     string
	Source      *Source
	Sources     []Source
	Destination application.Destination
	SyncPolicy  application.SyncPolicy
	// SourceHydrator has Argo CD commit what its dry source renders, and deploy that.
	SourceHydrator *struct{ DrySource Source }

	// ArgoCD is how the Application applies its objects.
	ArgoCD apply.ArgoCD `json:"-"`
	// digest identifies the whole spec.
	digest string
}

// Source is a source as anyone may have written it.
type Source struct {
	RepoURL, TargetRevision, Path, Chart, Ref string

	Helm      *helmOptions
	Kustomize *kustomizeOptions
	Directory *directoryOptions
	Plugin    *struct{}

	// raw is the source as JSON, for .argocd-source.yaml to patch.
	raw json.RawMessage
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Source) UnmarshalJSON(data []byte) error {
	type plain Source
	err := json.Unmarshal(data, (*plain)(s))
	s.raw = slices.Clone(data)
	return err
}

// ValueFiles returns the source's Helm value files.
func (s Source) ValueFiles() []string {
	if s.Helm == nil {
		return nil
	}
	return s.Helm.ValueFiles
}

func (s Spec) sources() []Source {
	switch {
	case s.SourceHydrator != nil:
		return []Source{s.SourceHydrator.DrySource}
	case len(s.Sources) == 0 && s.Source != nil:
		return []Source{*s.Source}
	}
	return s.Sources
}

// specOf reads a spec as it stands once the API server and the controller have been over it.
func specOf(definition Object) (Spec, error) {
	var whole struct{ Spec map[string]any }
	var spec Spec
	err := definition.Decode(&whole)
	dropMiscased(whole.Spec)
	if source, ok := whole.Spec["source"].(map[string]any); ok {
		for _, tool := range []string{"helm", "kustomize", "directory"} {
			if isZero(source[tool]) {
				delete(source, tool)
			}
		}
	}
	text, _ := json.Marshal(whole.Spec) // it came from JSON
	if err == nil {
		err = json.Unmarshal(text, &spec)
	}
	if err != nil {
		return Spec{}, fmt.Errorf("the API server would refuse the Application: %w", err)
	}
	var ignoring struct {
		IgnoreDifferences []application.IgnoreDifference
	}
	_ = json.Unmarshal(text, &ignoring) // an entry that cannot be read ignores nothing
	spec.ArgoCD = apply.ArgoCD{Sync: spec.SyncPolicy, Ignores: ignoring.IgnoreDifferences}
	for _, finalizer := range yamldoc.Items(definition.Whole().Place.Node, "metadata", "finalizers") {
		spec.ArgoCD.Cascades = spec.ArgoCD.Cascades || strings.HasPrefix(finalizer.Value, application.CascadeFinalizer)
	}
	spec.digest = filetree.Sum(text)
	return spec, nil
}

func isZero(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for key, field := range value {
			if !isZero(field) || (key == "valuesObject" && field != nil) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

// fieldNames are the fields that Spec reads, as Argo CD spells them.
const fieldNames = " project source sources sourceHydrator drySource destination server name namespace syncPolicy automated enabled prune selfHeal " +
	"syncOptions managedNamespaceMetadata retry repoURL targetRevision path chart ref helm kustomize directory plugin releaseName kubeVersion " +
	"apiVersions valueFiles values valuesObject parameters value forceString fileParameters ignoreMissingValueFiles skipCrds skipTests " +
	"skipSchemaValidation namePrefix nameSuffix images components commonLabels commonAnnotations labelWithoutSelector labelIncludeTemplates " +
	"commonAnnotationsEnvsubst forceCommonLabels forceCommonAnnotations ignoreMissingComponents patches replicas count recurse include exclude " +
	"jsonnet extVars tlas libs code "

// dropMiscased removes the fields in the wrong case, which Kubernetes drops and Go's decoder would take.
func dropMiscased(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropMiscased(item)
		}
	case map[string]any:
		for key, field := range value {
			switch isKnown := strings.Contains(fieldNames, " "+key+" "); {
			case !isKnown && strings.Contains(strings.ToLower(fieldNames), " "+strings.ToLower(key)+" "):
				delete(value, key)
			case isKnown && !slices.Contains([]string{"valuesObject", "commonLabels", "commonAnnotations", "managedNamespaceMetadata"}, key):
				dropMiscased(field)
			}
		}
	}
}
