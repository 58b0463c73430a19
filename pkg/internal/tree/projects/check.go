package projects

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// Project is an AppProject that a tree holds.
type Project struct {
	Name, File string
	// Namespaces has the one that each of its definitions goes to, or "" where that is unknown.
	Namespaces []string
	// SourceNamespaces has patterns for those, beside Argo CD's own, in which its Applications may lie.
	SourceNamespaces []string
	// MayInherit is true if it may allow more than is known, by a global project.
	MayInherit bool

	// stated is its manifest's, written is that as the cluster has it, and spec is that with all that it inherits.
	stated, written, spec application.ProjectSpec
	labels                map[string]string
	// rival is a different definition, if both are applied by hand, so that either may count.
	rival *Project
}

// Set holds AppProjects by installation and name.
type Set map[[2]string]Project

// In returns the AppProjects of the trees, as Argo CD completes them. Of two with one name, the later wins.
func In(trees ...*model.Tree) Set { return Over(nil, trees...) }

// Over is In for trees that are applied over some earlier projects.
func Over(earlier Set, trees ...*model.Tree) Set {
	set := Set{}
	// The unit is nil for what is applied by hand.
	each := func(visit func(installation string, unit *model.Unit, object model.Object)) {
		for _, tree := range trees {
			for installation, objects := range tree.RootObjects {
				for _, object := range objects {
					visit(installation, nil, object)
				}
			}
			for _, unit := range tree.Units {
				for _, object := range unit.Objects {
					visit(unit.Installation, unit, object)
				}
			}
		}
	}
	each(func(installation string, unit *model.Unit, object model.Object) {
		set.add(installation, unit, object, earlier)
	})
	hasSettings := set.addSeenGlobals(trees)
	each(func(installation string, _ *model.Unit, object model.Object) {
		if application.IsSettings(object.Kind, object.Name) {
			hasSettings = true
			set.addGlobals(installation, object)
		} else if object.IsCore("Secret") && object.MayHold(application.SecretTypeLabel) {
			set.addScoped(installation, object)
		}
	})
	for key, project := range set {
		// Projects seldom have labels of their own for another reason.
		isLabelled := slices.ContainsFunc(slices.Collect(maps.Keys(project.labels)), func(name string) bool {
			return !strings.HasPrefix(name, "app.kubernetes.io/") && !strings.HasPrefix(name, "helm.sh/")
		})
		project.MayInherit = project.MayInherit || (!hasSettings && len(set) > 1 && isLabelled)
		set[key] = project
	}
	return set
}

func (s Set) add(installation string, unit *model.Unit, object model.Object, earlier Set) {
	var project struct {
		Metadata struct{ Labels map[string]string }
		Spec     application.ProjectSpec
	}
	if !object.IsArgo("AppProject") || object.Decode(&project) != nil {
		return
	}
	key, stated := [2]string{installation, object.Name}, project.Spec
	if object.Name == application.DefaultProject {
		project.Spec = overStock(stated, earlier[key].stated)
	}
	var rival *Project
	former, namespace := s[key], object.Namespace
	switch {
	case unit != nil && unit.Cluster == unit.HomeCluster:
		namespace = unit.Identify(object).Namespace
	case unit == nil && former.File != "" && former.File != object.File && !reflect.DeepEqual(former.stated, stated):
		rival = &former
	case unit == nil:
		rival = former.rival
	}
	s[key] = Project{
		Name: object.Name, File: object.File, Namespaces: append(former.Namespaces, namespace), rival: rival, SourceNamespaces: stated.SourceNamespaces,
		spec: project.Spec, written: project.Spec, stated: stated, labels: project.Metadata.Labels,
	}
}

// RivalThatAllows returns the file of another definition that does not forbid what this one does, or "".
func (p Project) RivalThatAllows(what string, unit *model.Unit, objects []model.Object) string {
	for other := p.rival; other != nil; other = other.rival {
		if !slices.Contains(other.Forbids(unit, objects), what) {
			return other.File
		}
	}
	return ""
}

// MayLieIn is false if each definition is known to go to another namespace.
func (p Project) MayLieIn(namespace string) bool {
	return slices.Contains(p.Namespaces, namespace) || slices.Contains(p.Namespaces, "")
}

// Of returns an Application's project, if the set has it. A Helm release has none.
func (s Set) Of(unit *model.Unit) (Project, bool) {
	project, found := s[[2]string{unit.Installation, cmp.Or(unit.Spec.Project, application.DefaultProject)}]
	return project, found && unit.Spec.IsApplication() && len(unit.Spec.Sources) > 0
}

// Forbids returns what an Application does, with the given ones of its objects, and the project does not allow.
func (p Project) Forbids(unit *model.Unit, objects []model.Object) []string {
	// Kustomize gives a namespace to any kind that it does not know, and Argo CD goes by the cluster's word.
	objects = slices.DeleteFunc(slices.Clone(objects), func(o model.Object) bool {
		_, isKnown := unit.Index.Known.Scope(o.Group(), o.Kind)
		return !isKnown && slices.ContainsFunc(p.spec.ClusterResourceWhitelist, func(entry application.GroupKind) bool { return entry.Kind == o.Kind })
	})
	forbidden := needsOf(unit, objects).beyond(p.spec, unit)
	var own needs
	own.addOwnNamespace(unit)
	if denied := own.beyond(p.spec, unit); len(denied) > 0 && !slices.Contains(forbidden, denied[0]) && !findsNamespace(unit) {
		if !unit.Spec.NamespaceMetadata.IsEmpty() {
			return append(forbidden, denied[0]+", which managedNamespaceMetadata needs")
		}
		return append(forbidden, ToCreateNamespace)
	}
	return forbidden
}

// ToCreateNamespace is what Forbids returns for a permission that is needed only while the destination namespace does not exist.
const ToCreateNamespace = "the cluster-scoped kind Namespace, which CreateNamespace=true needs"

// findsNamespace reports whether a unit's namespace is there without it: the cluster has it, it is Argo CD's own, or
// another unit brings it in time. CreateNamespace then does nothing, unless it is to set metadata.
func findsNamespace(unit *model.Unit) bool {
	name, given := unit.Spec.Destination.Namespace, unit.Index.Given
	isThere := given.Has("Namespace", "", name) || given.Snapshot.Find("Namespace", "", name) != nil || (unit.Cluster == unit.HomeCluster && name == unit.Namespace)
	return unit.Spec.NamespaceMetadata.IsEmpty() && (isThere || slices.ContainsFunc(NamespaceSources(unit), func(use model.Use) bool { return !use.Unit.IsOrFollows(unit) }))
}

// NamespaceSources returns the objects of the tree that are a unit's destination namespace.
func NamespaceSources(unit *model.Unit) []model.Use {
	return unit.Index.Find(model.Identity{Cluster: unit.Cluster, Kind: "Namespace", Name: unit.Spec.Destination.Namespace})
}

// Allows reports whether the project lets an Application manage one object.
func (p Project) Allows(unit *model.Unit, object model.Object) bool {
	var n needs
	n.add(unit, object)
	return len(n.beyond(p.spec, unit)) == 0
}

func (n needs) beyond(project application.ProjectSpec, unit *model.Unit) []string {
	var forbidden []string
	for _, url := range n.repositories {
		if !allowsRepository(project.SourceRepos, url) {
			forbidden = append(forbidden, "the repository "+address.Redact(url))
		}
	}
	for _, destination := range n.destinations {
		destination.Name, destination.Server = unit.Registered.Name, unit.Registered.Server
		atHome := application.Destination{Name: destination.Name, Server: application.InCluster, Namespace: destination.Namespace}
		if !allowsDestination(project.Destinations, destination) && (!mayBeHome(unit) || !allowsDestination(project.Destinations, atHome)) {
			forbidden = append(forbidden, fmt.Sprintf("the namespace %q of the cluster %s", destination.Namespace, destination.Cluster()))
		}
	}
	for _, kind := range n.clusterScoped {
		if !lists(project.ClusterResourceWhitelist, kind) || lists(project.ClusterResourceBlacklist, kind) {
			forbidden = append(forbidden, "the cluster-scoped kind "+strings.TrimPrefix(kind.Group+"/"+kind.Kind, "/"))
		}
	}
	for _, kind := range n.namespaced {
		if (project.NamespaceResourceWhitelist != nil && !lists(project.NamespaceResourceWhitelist, kind)) || lists(project.NamespaceResourceBlacklist, kind) {
			forbidden = append(forbidden, "the kind "+strings.TrimPrefix(kind.Group+"/"+kind.Kind, "/"))
		}
	}
	return sortedSet(forbidden, func(text string) string { return text })
}

// mayBeHome is true for a cluster of which only the name is known, and to which the unit's root sends its Applications.
// That name may be one for Argo CD's own.
func mayBeHome(unit *model.Unit) bool {
	root := unit.Lineage()[0]
	return unit.Registered.Server == "" && root.Cluster == unit.Cluster && len(root.Children) > 0
}

func lists(entries []application.GroupKind, kind application.GroupKind) bool {
	return slices.ContainsFunc(entries, func(entry application.GroupKind) bool {
		return application.Matcher(entry.Group)(kind.Group) && application.Matcher(entry.Kind)(kind.Kind) && (entry.Name == "" || application.Matcher(entry.Name)(kind.Name))
	})
}

// matches reads a pattern in which a leading ! means anything but.
func matches(pattern, text string, separators ...rune) bool {
	positive, negated := strings.CutPrefix(pattern, "!")
	return pattern == "*" || (positive == text || application.Matcher(positive, separators...)(text)) != negated
}

func allowsRepository(patterns []string, url string) bool {
	allowed := false
	for _, pattern := range patterns {
		if matches(address.NormalizeGit(pattern), address.NormalizeGit(url), '/') {
			allowed = true
		} else if strings.HasPrefix(pattern, "!") {
			return false
		}
	}
	return allowed
}

func allowsDestination(entries []application.Destination, wanted application.Destination) bool {
	if wanted.Cluster() == "in-cluster" {
		wanted.Name, wanted.Server = "in-cluster", application.InCluster
	}
	allowed := false
	for _, entry := range entries {
		// Where only Argo CD knows which name goes with which server, the one cannot rule out the other.
		undecided := (entry.Name == "" && wanted.Server == "" && entry.Server != application.InCluster) ||
			(entry.Server == "" && wanted.Name == "" && entry.Name != "in-cluster")
		cluster := undecided || (wanted.Name != "" && entry.Name != "" && matches(entry.Name, wanted.Name)) ||
			(wanted.Server != "" && entry.Server != "" && matches(entry.Server, wanted.Server)) || entry.Server == "*" || entry.Name == "*"
		namespace := matches(entry.Namespace, wanted.Namespace)
		switch {
		case cluster && namespace:
			allowed = true
		case cluster && !undecided && strings.HasPrefix(entry.Namespace, "!"), namespace && strings.HasPrefix(entry.Name+entry.Server, "!"):
			return false
		}
	}
	return allowed
}
