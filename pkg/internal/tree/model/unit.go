package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/releases"
	"github.com/aicr-bundler/aicr/pkg/internal/redact"
	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Errors of a unit that are more particular than a failure to render.
var (
	ErrBadPath    = errors.New("bad path")
	ErrUnknownRef = errors.New("unknown ref")
	ErrOCIParent  = errors.New("oci:// on a chart's parent")
)

// Unit is an Application or a Helm release, and what it deploys. One without sources may stand for those that could not be found out.
type Unit struct {
	// Name is that of Spec, and ends in @ and the installation if that has a name.
	Name string
	// Namespace holds an Application itself. A Helm release has none.
	Namespace string
	// Installation tells apart the Argo CDs that a repository serves. It is empty for the first.
	Installation string
	Spec         declared.Unit
	// File defines the unit. Definition is the Application object, if there is one.
	File       string
	Definition *Object
	// Set is the ApplicationSet that generates it, and Release is set if a tool other than Argo CD creates it.
	Set     *Object
	Release *releases.Release

	Wave     int
	Parent   *Unit
	Children []*Unit
	// IsLoose is true for a kustomization, a chart or a folder that stands in for an Application which lives elsewhere. Its settings are unknown.
	IsLoose bool
	// Doubt says why the unit may not be deployed as it stands, or at all. Nothing about it is then proven.
	Doubt string
	// DuplicateOf is set, and nothing is rendered, if an earlier unit has the name.
	DuplicateOf *Unit

	// Cluster names the one that receives the objects, in one way however units name it. HomeCluster is that of its Argo CD.
	Cluster, HomeCluster string
	// Registered has the cluster's name and server, as far as they are known.
	Registered application.Target
	Index      *Index

	// Scope says whether the user has asked for it. IsListed is true if it was not rendered, since nothing needs that.
	Scope    Scope
	IsListed bool

	Rendering
	// Asks lists the APIs that its charts ask the cluster about, of those that the tree adds.
	// RenderWithout renders it as it is while some of them are not yet served. The checkout must still be open.
	Asks          []string
	RenderWithout func(ctx context.Context, apis []string) Rendering
	// HasGaps is true if a source of its own failed or was not checked, so that Objects may be only a part.
	HasGaps bool
	// HeldSince is the commit that began the unit's hold, if Rendering is what the unit deployed before that.
	HeldSince string
	// UncheckedSets names those of its ApplicationSets that may generate more than is known, and FailedSets those that fail.
	UncheckedSets, FailedSets []string
}

// Rendering is what comes of a unit's sources.
type Rendering struct {
	Objects []Object
	Charts  []Chart
	Errors  []error
	// Dropped are the objects of its charts that Helm leaves out, since they name a hook that it does not know.
	Dropped []Object
	// Helm4 is what would change if Helm 4 rendered the charts. It is looked for where Helm 3 renders an Application twice.
	Helm4 []helmchart.Difference
	// NotChecked says what could not be looked into, such as a chart when offline.
	NotChecked []string
	// Unfetched lists those of NotChecked that a run with a network, credentials or a warm cache could check.
	Unfetched []string
	// Branches are those of other repositories that the sources follow.
	Branches []fetch.Reference
	// OwnReads are what the sources ask of this repository.
	OwnReads []OwnRead
	// Read lists the files of the checkout that the sources use, or would if Git did not ignore them.
	Read []string
	// ValueFiles are those of Read that give values to a chart, whether or not that is at hand.
	ValueFiles []string
	// Taken lists the files that directory sources select.
	Taken []TakenFile
	// Skipped lists those that look like manifests, but that Argo CD passes over.
	Skipped []string
	// Claimed lists paths of which a source or an ApplicationSet that is not checked may use anything.
	Claimed []string
}

// OwnRead is a path of this repository at a revision. StoodIn is true if it was read from the checkout, which is not of that branch.
type OwnRead struct {
	checkout.Read
	StoodIn bool
}

// Add takes in a part, whose objects come from the source of the given index.
func (r *Rendering) Add(part Rendering, source int) {
	r.Objects, r.Helm4 = slices.Grow(r.Objects, len(part.Objects)), append(r.Helm4, part.Helm4...)
	for _, object := range part.Objects {
		object.Source = source
		r.Objects = append(r.Objects, object)
	}
	r.Dropped, r.OwnReads = append(r.Dropped, part.Dropped...), append(r.OwnReads, part.OwnReads...)
	r.Charts, r.Errors, r.NotChecked = append(r.Charts, part.Charts...), append(r.Errors, part.Errors...), append(r.NotChecked, part.NotChecked...)
	r.Read, r.Taken, r.Skipped = append(r.Read, part.Read...), append(r.Taken, part.Taken...), append(r.Skipped, part.Skipped...)
	r.ValueFiles = append(r.ValueFiles, part.ValueFiles...)
	r.Claimed, r.Unfetched, r.Branches = append(r.Claimed, part.Claimed...), append(r.Unfetched, part.Unfetched...), append(r.Branches, part.Branches...)
}

// IsWhole is false if anything failed or was not checked.
func (r *Rendering) IsWhole() bool { return len(r.Errors)+len(r.NotChecked) == 0 }

// Chart is a chart that a unit renders.
type Chart struct {
	Files  filetree.Tree
	Digest string
	// Values are the user's, merged.
	Values map[string]any
	// ValueFiles are the files of the checkout that were read for them, in order.
	ValueFiles []string
	// Dir is the chart's folder, if it is in the checkout.
	Dir string
}

// IsWrapped reports whether a bundle has made the chart of manifests.
func (c Chart) IsWrapped() bool {
	return len(c.ValueFiles) == 0 && bytes.HasPrefix(c.Files[helmchart.MetadataFile].Data, []byte(yamldoc.MarkerStart))
}

// Source returns the path within the chart of the file that one of its objects comes from.
func (c Chart) Source(o Object) string {
	if within, isLocal := filetree.Below(c.Dir, o.File); isLocal && c.Dir != "" {
		return within
	}
	_, within, _ := strings.Cut(o.File, "/")
	return within
}

// TakenFile is a file that a directory source selects.
type TakenFile struct {
	// Path is from the top of the repository, and Relative from the source's folder.
	Path, Relative string
	// Include is the source's glob, if it has one.
	Include       string
	HasArgoObject bool
}

// IsCalled accepts the name with or without the installation.
func (u *Unit) IsCalled(name string) bool { return name == u.Name || name == u.Spec.Name }

// StatesNoNamespace is true for a root that goes wherever it is applied to.
func (u *Unit) StatesNoNamespace() bool {
	written := cmp.Or(u.Set, u.Definition)
	return u.Parent == nil && written != nil && written.Namespace == ""
}

// Flux returns the policy of a HelmRelease, and false for any other unit.
func (u *Unit) Flux() (apply.Flux, bool) {
	policy, isFlux := u.Spec.Policy.(apply.Flux)
	return policy, isFlux
}

// ReleasedChart returns the chart of a Helm release. It returns false for an Application, and for a chart that is not at hand.
func (u *Unit) ReleasedChart() (Chart, bool) {
	if u.Spec.IsApplication() || len(u.Charts) == 0 {
		return Chart{}, false
	}
	return u.Charts[0], true
}

// ReleaseName is empty for an Application without a chart.
func (u *Unit) ReleaseName() string {
	if len(u.Charts) == 0 && u.Spec.IsApplication() {
		return ""
	}
	for _, source := range u.Spec.Sources {
		if source.Helm != nil && source.Helm.ReleaseName != "" {
			return source.Helm.ReleaseName
		}
	}
	return u.Spec.Name
}

// Part returns what the name of a unit with wrapped manifests has after that of its component, such as -post.
func (u *Unit) Part() string {
	if len(u.Charts) != 1 || !u.Charts[0].IsWrapped() {
		return ""
	}
	metadata, err := helmchart.Metadata(u.Charts[0].Files)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(metadata.Name, strings.TrimPrefix(metadata.Description, manifest.WrapperOf))
}

// Leaves reports whether an upgrade of the unit passes over one of its objects.
func (u *Unit) Leaves(o Object) bool {
	helm, _ := u.Spec.Policy.(apply.Helm)
	flux, _ := u.Flux()
	return o.Phases == apply.CRDs && (helm.LeavesCRDs || flux.LeavesCRDs)
}

// Annotation returns one of an Application's, or "".
func (u *Unit) Annotation(name string) string {
	if u.Definition == nil {
		return ""
	}
	return u.Definition.Annotations[name]
}

// MayChange is true if what defines the unit, or one above it, may be other than is known.
func (u *Unit) MayChange() bool {
	return u != nil && ((u.Definition != nil && u.Definition.MayChange) || (u.Set != nil && u.Set.MayChange) || u.Parent.MayChange())
}

// RefreshesOnRetry reports whether an Application uses retry.refresh, which an older Argo CD lacks.
func (u *Unit) RefreshesOnRetry() bool {
	policy, _ := u.Spec.ArgoCD()
	return policy.Sync.Retry != nil && policy.Sync.Retry.Refresh
}

// IsHeld reports whether a site has put off the unit's changes.
func (u *Unit) IsHeld() bool { return u.Annotation(application.HeldAnnotation) == "true" }

// LacksOnlySets is true if the unit's own objects are all known, but not all that its ApplicationSets generate.
func (u *Unit) LacksOnlySets() bool {
	return len(u.Objects) > 0 && !u.HasGaps && len(u.UncheckedSets)+len(u.FailedSets) > 0
}

// LacksSource is true if a source could not be fetched.
func (u *Unit) LacksSource() bool {
	return slices.ContainsFunc(u.Errors, func(err error) bool { return errors.As(err, new(*fetch.Error)) })
}

// Lineage returns the unit after its ancestors, from the root down.
func (u *Unit) Lineage() []*Unit {
	if u == nil {
		return nil
	}
	return append(u.Parent.Lineage(), u)
}

// IsEmpty reports whether the unit has nothing that is kept in sync.
func (u *Unit) IsEmpty() bool {
	return !slices.ContainsFunc(u.Objects, func(o Object) bool { return !o.IsHook })
}

// Remarks say what failed or was not checked.
func (u *Unit) Remarks() []string {
	var remarks []string
	for _, err := range u.Errors {
		if _, unfetched := errors.AsType[*fetch.Error](err); unfetched {
			remarks = append(remarks, "cannot fetch "+err.Error())
		} else {
			remarks = append(remarks, "fails to render: "+err.Error())
		}
	}
	for _, what := range u.NotChecked {
		remarks = append(remarks, "not checked: "+what)
	}
	if u.DuplicateOf != nil {
		remarks = append(remarks, "not checked: it has the name of the Application in "+u.DuplicateOf.File)
	}
	for i, remark := range remarks {
		remarks[i] = redact.URLs(remark)
	}
	return remarks
}
