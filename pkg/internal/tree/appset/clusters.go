package appset

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Cluster is a cluster that is registered with Argo CD, without its credentials.
type Cluster struct {
	Name, Server, Project string
	// Annotations is nil if the Secret has none at all.
	Labels, Annotations map[string]string
	// Namespace is that of its Secret, if the tree has one that states it.
	Namespace string
	// Amends names its Secret if that has no data. It then only labels one that was made elsewhere, and does not tell which cluster that is.
	Amends string
}

// Key tells clusters apart.
func (c Cluster) Key() string { return cmp.Or(c.Name, c.Amends) }

// ClusterOf reads a cluster Secret.
func ClusterOf(secret manifest.Object) (Cluster, bool) {
	node := secret.Place.Node
	if secret.Kind != "Secret" || secret.Group() != "" || yamldoc.Scalar(node, "metadata", "labels", application.SecretTypeLabel) != "cluster" {
		return Cluster{}, false
	}
	cluster := newCluster(yamldoc.Lookup(node, "metadata"), func(name string) string {
		if text := yamldoc.Scalar(node, "stringData", name); text != "" {
			return text
		}
		decoded, _ := base64.StdEncoding.DecodeString(yamldoc.Scalar(node, "data", name)) // verify reports what is no base64
		return string(decoded)
	})
	cluster.Namespace = secret.Namespace
	return cluster, true
}

func newCluster(metadata *yaml.Node, field func(name string) string) Cluster {
	texts := func(name string) map[string]string {
		found := map[string]string{}
		for key, value := range yamldoc.Entries(yamldoc.Lookup(metadata, name)) {
			found[key.Value] = value.Value
		}
		return found
	}
	cluster := Cluster{Name: field("name"), Server: field("server"), Project: field("project"), Labels: texts("labels"), Annotations: texts("annotations")}
	cluster.Labels[application.SecretTypeLabel] = "cluster"
	if len(cluster.Annotations) == 0 {
		cluster.Annotations = nil
	}
	// This one repeats the whole Secret.
	delete(cluster.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
	return cluster
}

// LoadClusters reads a file of cluster Secrets, or a list such as "argocd cluster list -o yaml" prints.
// The result is not nil, even for an empty list. An empty file is refused: it is what a failed command leaves.
func LoadClusters(name string) ([]Cluster, error) {
	const remedy = "give cluster Secrets, or a list in which each cluster has a name, a server and perhaps labels"
	file, err := input.Load(name, nil)
	if err != nil {
		return nil, err
	}
	clusters := []Cluster{}
	var problems problem.List
	add := func(cluster Cluster, at problem.Position) {
		if clusters = append(clusters, cluster); cluster.Server == "" {
			problems.Add(at, "this is no cluster with a server", remedy)
		}
	}
	if list, err := yamldoc.ParseOne(file.Name, file.Text, yamldoc.Lenient); err == nil && list.Node == nil {
		return nil, problem.New(list.Position(), "is empty, and so says nothing of the clusters", "check the command that wrote it; to say that there is no other cluster, write []")
	} else if err == nil && list.Node.Kind == yaml.SequenceNode {
		for i, item := range list.Node.Content {
			add(newCluster(item, func(name string) string { return yamldoc.Scalar(item, name) }), list.Item(i).Position())
		}
		return clusters, problems.Err()
	}
	secrets, err := manifest.ParseLeniently(file.Name, file.Text)
	problems.Collect(err)
	for _, secret := range secrets {
		cluster, _ := ClusterOf(secret)
		cluster.Namespace = "" // the user vouches for it
		add(cluster, secret.Place.Position())
	}
	return clusters, problems.Err()
}

var readsMetadata = regexp.MustCompile(`\{\{[^}]*metadata\.(labels|annotations)`)

// clusters includes Argo CD's own cluster if there is no selector, which it has no labels to meet.
func (e expansion) clusters(g generator) ([]object, error) {
	takesOwn := len(g.Selector.MatchLabels)+len(g.Selector.MatchExpressions) == 0
	delete(g.Selector.MatchLabels, application.SecretTypeLabel) // the controller overwrites it with what every cluster has
	wanted, err := metav1.LabelSelectorAsSelector(&g.Selector)
	if err != nil {
		return nil, fmt.Errorf("its selector: %w", err)
	}
	matching := slices.DeleteFunc(slices.Clone(e.Clusters), func(c Cluster) bool { return !wanted.Matches(labels.Set(c.Labels)) })
	var sets []object
	for _, cluster := range matching {
		if cluster.Amends != "" {
			return nil, UnavailableError("it selects the cluster of the Secret " + cluster.Amends + ", which has no data (--clusters)")
		}
		sets = append(sets, e.describe(cluster))
	}
	if takesOwn && !slices.ContainsFunc(matching, func(c Cluster) bool { return c.Server == application.InCluster }) {
		sets = append(sets, object{"name": "in-cluster", "nameNormalized": "in-cluster", "server": application.InCluster, "project": ""})
	}
	if len(sets) == 0 && !e.KnowsClusters {
		return nil, UnavailableError("it selects clusters by label, and the tree has no cluster Secret (--clusters)")
	} else if !e.KnowsClusters && readsMetadata.Match(e.Set) {
		return nil, UnavailableError("it reads its clusters' labels or annotations, and the tree has no cluster Secret (--clusters)")
	}
	e.result.AssumesOneCluster = !e.KnowsClusters
	if err := e.addValues(g.Values, sets); err != nil || !g.FlatList {
		return sets, err
	}
	return []object{{"clusters": sets}}, nil
}

func (e expansion) describe(cluster Cluster) object {
	set := object{"name": cluster.Name, "nameNormalized": normalize(cluster.Name), "server": cluster.Server, "project": cluster.Project}
	metadata := object{}
	for field, texts := range map[string]map[string]string{"labels": cluster.Labels, "annotations": cluster.Annotations} {
		if texts != nil {
			metadata[field] = maps.Clone(texts)
		}
	}
	e.add(set, object{"metadata": metadata})
	return set
}

// ClusterIn is ClusterOf for any object that is yet to be applied. It parses only a Secret that may be one.
func ClusterIn(object *manifest.Outline) (Cluster, bool) {
	if object.Kind != "Secret" || !object.MayHold(application.SecretTypeLabel) {
		return Cluster{}, false
	}
	secret := object.Whole()
	cluster, isCluster := ClusterOf(secret)
	if yamldoc.Lookup(secret.Place.Node, "data") == nil && yamldoc.Lookup(secret.Place.Node, "stringData") == nil {
		cluster.Amends = secret.Name
	}
	if cluster.Annotations == nil {
		cluster.Annotations = map[string]string{} // kubectl and Argo CD each add one of their own
	}
	return cluster, isCluster
}
