package verify

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

// misspeltApplications finds objects that are meant as an Application or an ApplicationSet, in units and beside the roots.
func misspeltApplications(r *reporter) {
	for _, unit := range r.tree.Units {
		r.checkSpelling(unit, unit.Objects)
	}
	for _, installation := range slices.Sorted(maps.Keys(r.tree.RootObjects)) {
		r.checkSpelling(r.firstUnitOf(installation), r.tree.RootObjects[installation])
	}
}

func (r *reporter) checkSpelling(unit *model.Unit, objects []model.Object) {
	for _, object := range objects {
		// Most are told without a parse.
		isRight := object.APIVersion == application.APIVersion && declared.DefinesUnits(object.Outline)
		if isRight || object.Defines != nil || (object.Group() != "argoproj.io" && !object.MayHold("repoURL") && !object.MayHold("destination:")) {
			continue
		}
		if slip, isMisspelt := declared.Misspelling(object.Whole().Place); isMisspelt && (declared.DefinesUnits(object.Outline) || unit.Index.Known.CRD(object.Group(), object.Kind) == nil) {
			r.reportObject(unit, object, nameOf(unit, object)+": "+slip.Message, slip.Remedy)
		}
	}
}

// passedOverApplications finds those in files of which a directory source makes nothing.
func passedOverApplications(r *reporter, unit *model.Unit) {
	hasObjects := map[string]bool{}
	for _, object := range unit.Objects {
		hasObjects[object.File] = true
	}
	for _, file := range unit.Taken {
		if hasObjects[file.Path] {
			continue
		}
		for _, slip := range r.misspellingsIn(file.Path) {
			r.add(unit, file.Path, Finding{Line: slip.At.Line, Message: slip.Message + "; Argo CD passes over the file, and prunes what it once held", Remedy: slip.Remedy})
		}
	}
}

func (r *reporter) misspellingsIn(name string) problem.List {
	text, _ := fs.ReadFile(r.tree.Checkout.FS, name) // a file of another repository is not at hand
	if strings.Contains(string(text), application.SkipFileMarker) {
		return nil
	}
	return declared.Misspellings(name, text)
}
