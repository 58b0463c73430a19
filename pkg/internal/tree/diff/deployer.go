package diff

import (
	"cmp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
)

// changedDeployer finds a change of tool. Those that only run Helm where the bundle lies leave nothing running, and so take over from each other.
func changedDeployer(c *comparison) []Hazard {
	old, current := c.before.tree.Tool(), c.after.tree.Tool()
	if !c.changesTool() || len(c.before.tree.Units) == 0 || (old.IsLocal && current.IsLocal) {
		return nil
	}
	first := c.before.tree.Units[0]
	fate, retire := leaving(old, current)
	return []Hazard{{
		Place: Place{Cluster: first.HomeCluster, Application: first.Name}, units: slices.Concat(c.before.tree.Units, c.after.tree.Units),
		Message: "the deployer changes from " + cmp.Or(old.Name, "Argo CD") + " to " + cmp.Or(current.Name, "Argo CD") + ", which no push does by itself: " + fate,
		Remedy:  retire + "; after the push, " + starting(old, current),
	}}
}

// leaving says what a tool does once its files are gone, and how to take it out so that the objects stay.
func leaving(old, current releases.Tool) (fate, remedy string) {
	const deletion = "runs their delete hooks and, with cascade, deletes their objects"
	const command = " with argocd app delete --cascade=false"
	root, applications := "delete the root"+command, ""
	if current.RunsHelm {
		const each = "each Application" + command + ", once its delete hooks are turned off"
		root, applications = "delete the root and then "+each, ", and delete "+each
	}
	switch {
	case old.IsLocal:
		return "the releases stay as they are, and uninstalling one deletes its objects, whoever has taken them over", "uninstall no release"
	case old.RunsHelm:
		return "Flux goes on with its HelmReleases until it prunes them, and then uninstalls the releases, with their objects",
			"before you push, suspend the Kustomization and each HelmRelease with flux suspend, and only then delete the HelmReleases"
	case old.Name != "":
		return "the Applications go on syncing until an apply without their resources destroys them, which " + deletion,
			"before you push, take the Applications out of Terraform's state with terraform state rm" + applications
	}
	return "the root and its Applications stay and go on syncing, and pruning the Applications " + deletion,
		"before you push, " + root
}

// starting says how a tool takes over.
func starting(old, current releases.Tool) string {
	switch {
	case current.IsLocal && old.RunsHelm:
		return "deploy with " + current.Name
	case current.IsLocal:
		return "deploy once with --take-ownership, since Helm refuses objects that it did not install"
	case current.RunsHelm:
		return "point a Flux Kustomization at the bundle"
	case current.Name == "":
		return "apply the root"
	case old.RunsHelm:
		return "run terraform apply"
	}
	return "import the Applications into Terraform's state, and run terraform apply"
}
