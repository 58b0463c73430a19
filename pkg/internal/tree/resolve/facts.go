package resolve

import (
	"bytes"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Facts are what Argo CD would look up for a render, as far as the tree itself puts them in place.
type Facts struct {
	// APIs are those that the tree's CRDs add to the unit's cluster.
	APIs     map[string]bool
	Settings Settings
}

// Served returns those of apis that the tree's CRDs add.
func (f Facts) Served(apis []string) []string {
	if slices.Contains(apis, helmchart.AnyAPI) {
		return slices.Sorted(maps.Keys(f.APIs))
	}
	return slices.DeleteFunc(slices.Clone(apis), func(api string) bool { return !f.APIs[api] })
}

// Settings are what is known of argocd-cm.
type Settings struct {
	// MayBeHidden is true if part of the tree, which may hold argocd-cm, could not be read.
	MayBeHidden bool
	// MayBePatched is true if only a part of argocd-cm may be known.
	MayBePatched bool

	isKnown      bool
	buildOptions string
}

// With adds what an argocd-cm says. A repository may hold the settings of several Argo CDs, and what any allows counts.
func (s Settings) With(configMap *manifest.Outline) Settings {
	// Kustomize takes _ for - in a flag.
	if options := strings.ReplaceAll(yamldoc.Scalar(configMap.Whole().Place.Node, "data", "kustomize.buildOptions"), "_", "-"); !s.has(options) {
		s.buildOptions += " " + options
	}
	s.isKnown = true
	return s
}

func (s Settings) has(option string) bool { return strings.Contains(s.buildOptions, option) }

func (s Settings) forbids(option string) bool { return s.isKnown && !s.MayBePatched && !s.has(option) }

func (s Settings) mayAllowAnything() bool { return s.MayBePatched || (!s.isKnown && s.MayBeHidden) }

func isRestriction(err error) bool {
	return err != nil && strings.Contains(err.Error(), "security; file")
}

func forbiddenPlugin() error {
	return needsOption(errors.New("the kustomization has a plugin, which the tree's argocd-cm does not enable"), enablePlugins)
}

// explain tells a failure from what only Argo CD's settings, or a plugin, could decide.
func (s Settings) explain(err error) error {
	isPlugin := strings.Contains(err.Error(), "external plugin") || strings.Contains(err.Error(), "unable to find plugin root")
	remote, isRemote := errors.AsType[*kustomize.RemoteError](err)
	switch {
	case isRemote:
		return notCheckedError(remote.Error())
	case isPlugin && s.forbids(enablePlugins):
		return forbiddenPlugin()
	case isPlugin:
		return notCheckedError("what a Kustomize plugin renders")
	case strings.Contains(err.Error(), "must specify "+enableHelm):
		return notCheckedError("a HelmChartInflationGenerator that is not alone in a file of its own")
	case isRestriction(err):
		return s.restricted(err)
	}
	return err
}

const readsOutside = "whether the kustomization may read outside its folder, since argocd-cm was not found"

// MayHideSettings reports whether what was not checked may hold argocd-cm.
func MayHideSettings(notChecked string) bool { return notChecked != readsOutside }

// restricted explains a refusal to read outside a kustomization's folder.
func (s Settings) restricted(err error) error {
	if s.mayAllowAnything() {
		return notCheckedError(readsOutside)
	}
	return needsOption(err, "--load-restrictor "+unrestricted)
}

func needsOption(err error, option string) error {
	return problem.Advise(err, "add "+option+" to kustomize.buildOptions in argocd-cm")
}

// MentionsArgo finds the signs of what the walk must see: Argo CD's own kinds, its clusters and its settings.
func MentionsArgo(text []byte) bool {
	return slices.ContainsFunc([]string{application.APIVersion, `"argoproj.io`, application.SecretTypeLabel, application.SettingsName}, func(sign string) bool {
		return bytes.Contains(text, []byte(sign))
	})
}
