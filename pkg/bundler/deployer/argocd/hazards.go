package argocd

import (
	"fmt"
	"io/fs"
	"path"

	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// warnings tell of what can go wrong between the existing bundle and the new one.
func (d Deployer) warnings(bundle Bundle) []string {
	if bundle.Existing == nil {
		return nil
	}
	text, noRoot := fs.ReadFile(bundle.Existing, application.RootFile)
	if noRoot != nil {
		return nil
	}
	wasOrdered, isOrdered := yamldoc.Lookup(yamldoc.Glance(text), "spec", "source", "kustomize") != nil, d.Settings.OrderedUpgrades
	var warnings []string
	if wasOrdered != isOrdered && bundle.Cluster == nil {
		warnings = append(warnings, fmt.Sprintf("this turns ordered upgrades %s, which takes effect once you push and then apply %s again",
			map[bool]string{true: "on", false: "off"}[isOrdered], application.RootFile))
	} else if wasOrdered && !isOrdered { // the site's root applies the cluster's
		warnings = append(warnings, "this turns ordered upgrades off; to keep them, set orderedUpgrades: true in the site")
	}
	if wasOrdered || d.Settings.isArtifact() { // inline values change together with the version
		return warnings
	}
	remedy := "Use --argocd-ordered-upgrades, or two commits: first the new version with values that suit both, then the new values"
	if isOrdered {
		remedy = "Turn on --argocd-ordered-upgrades in a commit of its own, before this one"
	}
	for _, skew := range deploy.Skews(bundle, func(dir, _ string) string { return upstreamVersion(bundle.Existing, dir) }) {
		warnings = append(warnings, skew+". "+remedy)
	}
	return warnings
}

// upstreamVersion returns the version of the upstream chart that the Application in dir names, or "".
func upstreamVersion(existing fs.FS, dir string) string {
	text, _ := fs.ReadFile(existing, path.Join(dir, application.ChildFile)) // a missing file names none
	if sources := yamldoc.Items(yamldoc.Glance(text), "spec", "sources"); len(sources) > 0 {
		return yamldoc.Scalar(sources[0], "targetRevision")
	}
	return ""
}
