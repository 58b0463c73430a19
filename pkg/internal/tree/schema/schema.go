// Package schema answers as the Kubernetes API server would, with no cluster:
// whether it takes an object, and which of its fields it drops.
//
// A built-in object is held against its Go type (shape.go), and then against
// tables of the server's rules for those types (rules.go), since the server's
// own validation cannot be imported. CRDs and custom resources go through the
// code that the server runs.
package schema

import (
	"reflect"
	"sync"

	"go.yaml.in/yaml/v3"
	structural "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apimachinery/pkg/util/version"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
)

// linkedMinor is the release of Kubernetes 1.x whose types are linked, and whose rules the tables follow.
const linkedMinor = 37

// Checker stands for an API server. It compiles a CRD when an object first needs
// it. The zero value is ready, and safe for concurrent use.
type Checker struct {
	// KubeVersion is the server's; by default, that of the linked types.
	KubeVersion string
	// APIVersions are served whatever the version, as group/version or group/version/Kind.
	APIVersions []string

	prepare    sync.Once
	kinds      catalog
	rules      map[reflect.Type][]check
	layouts    parallel.Memo[reflect.Type, layout]
	versions   parallel.Memo[*yaml.Node, *customVersion]
	structures parallel.Memo[*yaml.Node, *structural.Structural]
}

// Request is an object on its way to the server.
type Request struct {
	Object manifest.Object
	// CRD defines the object's kind. It is zero if that is built in, or not at hand.
	CRD manifest.Object
	// ServerSide is set for server-side apply, which refuses more.
	ServerSide bool
}

// Verdict is the server's answer to a request to create an object.
type Verdict struct {
	Faults []Fault
	// NoSchema is set if only the object's metadata could be checked.
	NoSchema bool
}

// Check returns what the server would refuse or drop.
func (c *Checker) Check(request Request) Verdict {
	c.prepare.Do(func() { c.kinds, c.rules = newCatalog(), allRules() })
	r := &review{Checker: c, Request: request}
	if request.CRD.Place.Node == nil && c.kinds.claims(request.Object) {
		r.checkBuiltIn()
	} else {
		r.checkCustom()
	}
	r.Faults = sorted(r.Faults)
	return r.Verdict
}

func (c *Checker) minor() int {
	if parsed, err := version.ParseMajorMinor(c.KubeVersion); err == nil {
		return int(parsed.Minor())
	}
	return linkedMinor
}

// isNewer reports whether the server may know what the linked types do not.
func (c *Checker) isNewer() bool { return c.minor() > linkedMinor }

// review is the work on one request.
type review struct {
	*Checker
	Request
	Verdict
}

func (r *review) top() at { return at{review: r} }
