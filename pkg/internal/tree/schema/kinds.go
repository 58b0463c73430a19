package schema

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiextensionsv1beta1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1beta1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes/scheme"
	registrationv1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"
	registrationv1beta1 "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1beta1"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
)

// api is a built-in kind in one version.
type api struct {
	group, apiVersion string
	// goType is nil for a kind that the libraries no longer have.
	goType reflect.Type
	span
}

// isOptIn is true for alpha APIs, and for beta ones since Kubernetes stopped turning new ones on.
func (a api) isOptIn() bool {
	const firstOptInBeta = 24
	return strings.Contains(a.apiVersion, "alpha") ||
		(strings.Contains(a.apiVersion, "beta") && a.since >= firstOptInBeta && a.group != "flowcontrol.apiserver.k8s.io")
}

func isStable(apiVersion string) bool {
	return !strings.Contains(apiVersion, "alpha") && !strings.Contains(apiVersion, "beta")
}

// catalog has the built-in APIs by kind, the most mature version first.
type catalog struct {
	apis   map[string][]api
	groups map[string]bool
}

func newCatalog() catalog {
	types := maps.Clone(scheme.Scheme.AllKnownTypes())
	types[apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition")] = reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
	types[apiextensionsv1beta1.SchemeGroupVersion.WithKind("CustomResourceDefinition")] = reflect.TypeFor[apiextensionsv1beta1.CustomResourceDefinition]()
	types[registrationv1.SchemeGroupVersion.WithKind("APIService")] = reflect.TypeFor[registrationv1.APIService]()
	types[registrationv1beta1.SchemeGroupVersion.WithKind("APIService")] = reflect.TypeFor[registrationv1beta1.APIService]()
	c := catalog{groups: map[string]bool{}, apis: unstatedAPIs()}
	for kind, goType := range types {
		object, isObject := reflect.TypeAssert[metav1.Object](reflect.New(goType))
		if !isObject {
			continue
		}
		entry := api{group: kind.Group, apiVersion: kind.GroupVersion().String(), goType: goType}
		if life, ok := object.(interface{ APILifecycleIntroduced() (int, int) }); ok {
			_, entry.since = life.APILifecycleIntroduced()
		}
		if life, ok := object.(interface{ APILifecycleRemoved() (int, int) }); ok {
			_, entry.until = life.APILifecycleRemoved()
		}
		if i := indexOf(c.apis[kind.Kind], entry.apiVersion); i >= 0 {
			c.apis[kind.Kind][i].goType = goType
		} else {
			c.apis[kind.Kind], c.groups[kind.Group] = append(c.apis[kind.Kind], entry), true
		}
	}
	for _, apis := range c.apis {
		slices.SortFunc(apis, func(a, b api) int { return strings.Compare(a.group, b.group) })
		slices.SortStableFunc(apis, func(a, b api) int {
			return version.CompareKubeAwareVersionStrings(strings.TrimPrefix(b.apiVersion, b.group+"/"), strings.TrimPrefix(a.apiVersion, a.group+"/"))
		})
	}
	return c
}

func indexOf(apis []api, apiVersion string) int {
	return slices.IndexFunc(apis, func(a api) bool { return a.apiVersion == apiVersion })
}

// kindsOf returns the kinds that a group/version has in a release.
func (c catalog) kindsOf(apiVersion string, minor int) (kinds []string) {
	for kind, apis := range c.apis {
		if i := indexOf(apis, apiVersion); i >= 0 && apis[i].has(minor) {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

// claims reports whether an object is meant to be built in. A CRD's group has a dot, and is no slip for the group of a built-in namesake.
func (c catalog) claims(object manifest.Object) bool {
	group := object.Group()
	return c.groups[group] || !strings.Contains(group, ".") || slices.ContainsFunc(c.apis[object.Kind], func(a api) bool {
		return levenshtein.ComputeDistance(a.group, group) <= 1
	})
}

// goType returns the type of a built-in object. It is nil if there is none, or if the server does not serve it.
func (r *review) goType() reflect.Type {
	object, minor := r.Object, r.minor
	apis := r.kinds.apis[object.Kind]
	i := indexOf(apis, object.APIVersion)
	isListed := r.listsKind
	if r.listsVersion && !isListed {
		// A stable version that the release has is served without the kinds that it gains later.
		isListed = !isStable(object.APIVersion) || (i >= 0 && (apis[i].has(minor) || len(r.kinds.kindsOf(object.APIVersion, minor)) == 0))
	}
	switch {
	case i < 0 && isListed:
		r.NoSchema = true
		return nil
	case i < 0:
		r.unknownAPI(apis)
		return nil
	case isListed:
	case apis[i].since > minor:
		r.unserved(true, fmt.Sprintf("%s has this kind only from Kubernetes 1.%d on", object.APIVersion, apis[i].since))
		return nil
	case !apis[i].has(minor):
		r.unserved(true, fmt.Sprintf("%s no longer serves this kind since Kubernetes 1.%d", object.APIVersion, apis[i].until))
		return nil
	case r.lacksKind:
		r.unserved(true, "the cluster does not serve this kind in "+object.APIVersion)
	case apis[i].isOptIn():
		r.unserved(false, object.APIVersion+" is off unless the cluster turns it on")
	}
	r.NoSchema = apis[i].goType == nil
	return apis[i].goType
}

func (r *review) unknownAPI(namesakes []api) {
	object := r.Object
	nearest, isSlip := slipFor(object.Kind, r.kinds.kindsOf(object.APIVersion, r.minor))
	// A kind starts as alpha or beta, and leaves those versions behind when it becomes stable.
	mayBeNew := len(namesakes) == 0 && !isSlip && !isStable(object.APIVersion)
	mayHaveMatured := len(namesakes) > 0 && namesakes[0].group == object.Group() && !isStable(namesakes[0].apiVersion)
	mayBeOld := r.minor < oldestExact && strings.Contains(object.APIVersion, "alpha")
	switch {
	case r.kinds.groups[object.Group()] && (mayBeOld || (r.isNewer() && (mayBeNew || mayHaveMatured))):
		r.NoSchema = true
		r.unserved(false, fmt.Sprintf("%s does not have this kind in Kubernetes 1.%d, whose types aicr knows", object.APIVersion, linkedMinor))
	case isSlip && len(namesakes) == 0:
		r.top().child("kind").record(Fault{Class: UnservedAPI, Refused: true, Message: object.APIVersion + " has no such kind", Remedy: fmt.Sprintf("did you mean %q?", nearest)})
	default:
		r.unserved(true, object.APIVersion+" has no such kind")
	}
}

func (r *review) unserved(isRefused bool, message string) {
	remedy := "if the cluster serves it, say so with --kube-version or --api-versions"
	apis := r.kinds.apis[r.Object.Kind]
	if i := slices.IndexFunc(apis, func(a api) bool { return a.has(r.minor) && !a.isOptIn() }); i >= 0 {
		remedy = "use " + apis[i].apiVersion + "; " + remedy
	}
	r.top().child("apiVersion").record(Fault{Class: UnservedAPI, Refused: isRefused, Message: message, Remedy: remedy})
}
