// Package schema answers as the Kubernetes API server would, with no cluster:
// whether it takes an object, and which of its fields it drops.
//
// A built-in object is held against its Go type (shape.go), and then against
// tables of the server's rules for those types (rules.go), since the server's
// own validation cannot be imported. CRDs and custom resources go through the
// code that the server runs. What differs between releases is in releases.go,
// and what is known of Argo CD's kinds without their CRDs in argocd.go.
package schema

import (
	"fmt"
	"reflect"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/cluster"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/stash"
)

// Checker stands for the API servers of any number of clusters. It compiles a CRD when an object first
// needs it, and remembers its verdicts. The zero value is ready, and safe for concurrent use.
type Checker struct {
	prepare    sync.Once
	kinds      catalog
	rules      map[reflect.Type][]check
	histories  map[string]history
	argo       map[string]map[string]argoField
	layouts    parallel.Memo[reflect.Type, layout]
	versions   parallel.Memo[*yaml.Node, *customVersion]
	structures parallel.Memo[*yaml.Node, *structural.Structural]
	verdicts   parallel.Memo[question, Verdict]
}

// Request is an object on its way to a cluster's server.
type Request struct {
	Object manifest.Object
	// CRD defines the object's kind. It is zero if that is built in, or not at hand.
	CRD manifest.Object
	// Digest and CRDDigest stand for those two among the verdicts. Without the first, the verdict is not remembered.
	Digest, CRDDigest string
	// Load, if set, returns Object and CRD, and is called only if the verdict is not remembered. Until then Object needs only its apiVersion and kind.
	Load func() (object, crd manifest.Object)
	// Store, if set, remembers the verdicts that cost most: those on CRDs and custom resources.
	Store *stash.Store
	// ServerSide is set for server-side apply, which refuses more.
	ServerSide bool
	// Cluster has the server's version, and the APIs that it serves whatever the version.
	Cluster cluster.Cluster
}

// question is all that a verdict depends on.
type question struct {
	object, crd string
	serverSide  bool
	server
}

// server is what a request needs to know of its cluster.
type server struct {
	// minor is the x of Kubernetes 1.x.
	minor int
	// listsVersion and listsKind are set if the cluster is said to serve the object's group/version, or its group/version/Kind.
	listsVersion, listsKind bool
	// lacksKind is set if a snapshot shows that it does not.
	lacksKind bool
}

// isNewer reports whether the server may know what the linked types do not.
func (s server) isNewer() bool { return s.minor > linkedMinor }

// Verdict is the server's answer to a request to create an object. It is shared, and must not be changed.
type Verdict struct {
	Faults []Fault
	// NoSchema is set if the object's kind has no schema at hand, so that little but its metadata was checked.
	NoSchema bool
}

// Check returns what the server would refuse or drop.
func (c *Checker) Check(request Request) Verdict {
	r := c.review(request)
	if request.Digest == "" {
		return r.run()
	}
	if request.CRDDigest == "" && request.Object.Kind != "CustomResourceDefinition" {
		request.Store = nil
	}
	asked := question{request.Digest, request.CRDDigest, request.ServerSide, r.server}
	verdict, _ := c.verdicts.Do(asked, func() (Verdict, error) { return stash.Do(request.Store, fmt.Sprint(asked), r.run), nil })
	return verdict
}

// review is the work on one request.
type review struct {
	*Checker
	Request
	server
	Verdict
}

func (c *Checker) review(request Request) *review {
	c.prepare.Do(func() {
		c.kinds, c.rules, c.histories, c.argo = newCatalog(), allRules(), fieldHistories(), argoParts()
	})
	object, listed, seen := request.Object, request.Cluster.APIs, request.Cluster.Snapshot
	// A snapshot tells nothing of the version that a flag puts in place of its own.
	isOfSnapshot := seen != nil && request.Cluster.Minor() == cluster.Cluster{Version: seen.Version}.Minor()
	return &review{Checker: c, Request: request, server: server{
		minor:        request.Cluster.Minor(),
		listsVersion: slices.Contains(listed, object.APIVersion), listsKind: slices.Contains(listed, object.APIVersion+"/"+object.Kind) || (isOfSnapshot && seen.Serves(object.APIVersion, object.Kind)),
		lacksKind: isOfSnapshot && seen.KnowsAPI(object.APIVersion) && !seen.Serves(object.APIVersion, object.Kind),
	}}
}

func (r *review) run() Verdict {
	if r.Load != nil {
		r.Object, r.CRD = r.Load()
	}
	if r.CRD.Place.Node == nil && r.kinds.claims(r.Object) {
		r.checkBuiltIn()
	} else {
		r.checkCustom()
	}
	r.Faults = sorted(r.Faults)
	return r.Verdict
}

func (r *review) top() at { return at{review: r} }
