package schema

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// argoField is a field of an Application or an ApplicationSet.
type argoField struct {
	// part names the fields of its value, or of its items. If it is empty, the value is not looked into.
	part       string
	isRequired bool
	// isOpaque is set where the server keeps whatever is written, and only the controller reads it, in any case of letters.
	isOpaque bool
}

// argoParts has the fields that Argo CD's CRDs have in any release from 2.12 to 3.6. Each release that has a field agrees
// on whether it is required. A field is written name, name:part or name:~part (opaque), and ends in ! if it is required.
func argoParts() map[string]map[string]argoField {
	const (
		tools      = "helm:helm kustomize:kustomize directory:directory plugin:plugin"
		generators = "list:list clusters:clusters git:git scmProvider:scmProvider pullRequest:pullRequest " +
			"clusterDecisionResource:decision plugin:pluginGenerator selector:selector"
		polled          = " template:template values requeueAfterSeconds"
		bitbucketServer = "api! project! basicAuth:basicAuth bearerToken:bearerToken caRef:caRef insecure"
	)
	written := map[string]string{
		"Application": "project! destination:destination! source:source sources:source sourceHydrator:hydrator syncPolicy:syncPolicy " +
			"ignoreDifferences:ignore info:pair revisionHistoryLimit",
		"destination": "server name namespace",
		"syncPolicy":  "automated:automated syncOptions retry:retry managedNamespaceMetadata:marks",
		"automated":   "enabled prune selfHeal allowEmpty",
		"retry":       "limit refresh backoff:backoff",
		"backoff":     "duration factor maxDuration",
		"marks":       "labels annotations",
		"ignore":      "group kind! name namespace jsonPointers jqPathExpressions managedFieldsManagers",
		"pair":        "name! value!",
		"hydrator":    "drySource:drySource! syncSource:syncSource! hydrateTo:hydrateTo",
		"drySource":   "repoURL! targetRevision! path! " + tools,
		"syncSource":  "targetBranch! path! repoURL",
		"hydrateTo":   "targetBranch!",

		"source": "repoURL! targetRevision tagPrefix path chart ref name " + tools,
		"helm": "releaseName namespace version kubeVersion apiVersions valueFiles values valuesObject parameters:parameter " +
			"fileParameters:fileParameter ignoreMissingValueFiles passCredentials skipCrds skipTests skipSchemaValidation",
		"parameter":     "name value forceString",
		"fileParameter": "name path",
		"kustomize": "namePrefix nameSuffix namespace version kubeVersion apiVersions images components ignoreMissingComponents patches:patch replicas:replicas " +
			"commonLabels forceCommonLabels labelWithoutSelector labelIncludeTemplates commonAnnotations forceCommonAnnotations commonAnnotationsEnvsubst",
		"patch":           "patch path options target:target",
		"target":          "group version kind name namespace labelSelector annotationSelector",
		"replicas":        "name! count!",
		"directory":       "recurse include exclude jsonnet:jsonnet disableExtensionFilter",
		"jsonnet":         "extVars:variable tlas:variable libs",
		"variable":        "name! value! code",
		"plugin":          "name env:pair parameters:pluginParameter",
		"pluginParameter": "name string array map",

		"ApplicationSet": "generators:generator! template:template! templatePatch goTemplate goTemplateOptions applyNestedSelectors " +
			"syncPolicy:setPolicy strategy:strategy preservedFields:marks ignoreApplicationDifferences:setIgnore",
		"template":    "metadata:metadata! spec:Application!",
		"metadata":    "name namespace labels annotations finalizers",
		"setPolicy":   "preserveResourcesOnDeletion applicationsSync",
		"setIgnore":   "name jsonPointers jqPathExpressions",
		"strategy":    "type deletionOrder rollingSync:rollingSync",
		"rollingSync": "steps:step",
		"step":        "matchExpressions:stepMatch maxUpdate",
		"stepMatch":   "key operator values",

		"generator":       generators + " matrix:matrix merge:merge",
		"innerGenerator":  generators + " matrix:~matrix merge:~merge",
		"matrix":          "generators:innerGenerator! template:template",
		"merge":           "generators:innerGenerator! mergeKeys! template:template",
		"selector":        "matchLabels matchExpressions:match",
		"match":           "key! operator! values",
		"list":            "elements elementsYaml template:template",
		"clusters":        "selector:selector flatList values template:template",
		"git":             "repoURL! revision! directories:pattern files:pattern pathParamPrefix" + polled,
		"pattern":         "path! exclude",
		"decision":        "configMapRef! name labelSelector:selector" + polled,
		"pluginGenerator": "configMapRef:named! input:input" + polled,
		"named":           "name!",
		"input":           "parameters",

		"scmProvider": "github:githubRepos gitlab:gitlabRepos gitea:giteaRepos bitbucket:bitbucketRepos bitbucketServer:serverRepos " +
			"azureDevOps:azureRepos awsCodeCommit:awsRepos cloneProtocol filters:repoFilter" + polled,
		"githubRepos":    "organization! api allBranches appSecretName excludeArchivedRepos tokenRef:secretRef",
		"gitlabRepos":    "group! api allBranches topic includeArchivedRepos includeSharedProjects includeSubgroups insecure caRef:caRef tokenRef:secretRef",
		"giteaRepos":     "owner! api! allBranches excludeArchivedRepos insecure tokenRef:secretRef",
		"bitbucketRepos": "owner! user! appPasswordRef:secretRef! allBranches",
		"serverRepos":    bitbucketServer + " allBranches",
		"azureRepos":     "organization! teamProject! accessTokenRef:secretRef! api allBranches",
		"awsRepos":       "region role allBranches tagFilters:tagFilter",
		"tagFilter":      "key! value",
		"repoFilter":     "repositoryMatch branchMatch labelMatch pathsExist pathsDoNotExist",

		"pullRequest": "github:githubPulls gitlab:gitlabPulls gitea:giteaPulls bitbucket:bitbucketPulls bitbucketServer:serverPulls " +
			"azuredevops:azurePulls continueOnRepoNotFoundError filters:pullFilter" + polled,
		"githubPulls":    "owner! repo! api labels appSecretName tokenRef:secretRef",
		"gitlabPulls":    "project! api labels pullRequestState insecure caRef:caRef tokenRef:secretRef",
		"giteaPulls":     "owner! repo! api! labels insecure tokenRef:secretRef",
		"bitbucketPulls": "owner! repo! api basicAuth:basicAuth bearerToken:bearerToken",
		"serverPulls":    bitbucketServer + " repo!",
		"azurePulls":     "organization! project! repo! api labels tokenRef:secretRef",
		"pullFilter":     "branchMatch targetBranchMatch titleMatch",

		"secretRef":   "secretName! key!",
		"caRef":       "configMapName! key!",
		"basicAuth":   "username! passwordRef:secretRef!",
		"bearerToken": "tokenRef:secretRef!",
	}
	parts := map[string]map[string]argoField{}
	for part, words := range written {
		parts[part] = map[string]argoField{}
		for word := range strings.FieldsSeq(words) {
			word, isRequired := strings.CutSuffix(word, "!")
			name, inner, _ := strings.Cut(word, ":")
			inner, isOpaque := strings.CutPrefix(inner, "~")
			parts[part][name] = argoField{inner, isRequired, isOpaque}
		}
	}
	return parts
}

// Dropped returns the fields that the server drops from an Application or an ApplicationSet, as far as that shows without their CRD.
func (c *Checker) Dropped(definition manifest.Object) []Fault {
	r := c.review(Request{Object: definition})
	r.checkArgo()
	return slices.DeleteFunc(sorted(r.Faults), func(fault Fault) bool { return fault.Class != UnknownField })
}

// checkArgo stands in for the CRD of an Application or an ApplicationSet.
func (r *review) checkArgo() {
	p, whole := r.top().child("spec"), r.Object.Fields()
	p.refuseIf(whole["spec"] == nil, "is required")
	p.checkArgoField(whole["spec"], argoField{part: r.Object.Kind})
	if policy, isSet := whole.Get("spec.syncPolicy.applicationsSync").(string); isSet {
		p.child("syncPolicy", "applicationsSync").refuseUnlisted(policy, []string{"create-only", "create-update", "create-delete", "sync"})
	}
}

func (p at) checkArgoField(value any, field argoField) {
	known := p.argo[field.part]
	if known == nil {
		return
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			p.index(i).checkArgoField(item, field)
		}
	case map[string]any:
		for name, inner := range known {
			if inner.isOpaque = inner.isOpaque || field.isOpaque; value[name] != nil {
				p.child(name).checkArgoField(value[name], inner)
			} else if inner.isRequired && !field.isOpaque {
				p.child(name).record(Fault{Class: Invalid, Refused: true, Message: "is required", Remedy: "add it; Argo CD's CRD asks for it here, even if it is empty or set elsewhere"})
			}
		}
		for name := range value {
			if _, isKnown := known[name]; !isKnown {
				p.child(name).unknownArgoField(name, value[name], field)
			}
		}
	}
}

// unknownArgoField records one that is misspelt, misplaced or both. Any other passes, since Argo CD keeps gaining fields.
func (p at) unknownArgoField(name string, value any, within argoField) {
	remedy, isMistake := "check its spelling and its indentation", false
	if _, isMap := value.(map[string]any); isMap && within.part == "helm" {
		remedy, isMistake = "if it is one of the chart's values, move it below valuesObject", true
	}
	for _, part := range p.argo {
		_, isElsewhere := part[name]
		_, isSlip := problem.NewSlips(slices.Collect(maps.Keys(part))...).Meant(name)
		isMistake = isMistake || isElsewhere || isSlip
	}
	nearest, isNear := problem.Nearest(name, slices.Collect(maps.Keys(p.argo[within.part])))
	if isNear {
		remedy, isMistake = fmt.Sprintf("did you mean %q?", nearest), true
	}
	if isMistake && !within.isOpaque {
		p.dropped("is not a known field here", remedy)
	} else if isMistake && !strings.EqualFold(name, nearest) {
		p.record(Fault{Class: UnknownField, Message: "is not a known field here, and will be ignored", Remedy: remedy})
	}
}
