package walk

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/roots"
)

// A search finds all that could be applied by hand. This file tells which of that may never be.

// doubtSamples is for what follows from an example, a test or an archive.
func (d *descent) doubtSamples(found survey) {
	for _, n := range found.nodes {
		if start := d.checkout.Start; start.IsSearched && found.seeds[n.seed].IsSample(start.Paths) && len(d.checkout.Bundles) == 0 {
			n.Doubt = "it lies among examples, tests or retired files, so perhaps nothing deploys it"
		}
	}
}

// doubtTemplates is for a root that cannot be applied as it stands, since its name, its destination or a path has yet to be filled in.
func (d *descent) doubtTemplates(found survey) {
	for _, n := range found.nodes {
		if d.checkout.Start.IsSearched && n.Parent == nil && n.Set == nil && len(n.placeholders()) > 0 {
			n.Doubt = isTemplate
		}
	}
}

const (
	isTemplate = "it seems to be a template, which another tool fills in"
	isUnused   = "no Application is known to deploy it, so it may be left over"
)

// placeholders returns those in the unit's name, its destination and its paths.
func (n *node) placeholders() (found []string) {
	to := n.Spec.Destination
	texts := []string{n.Spec.Name, to.Name, to.Server, to.Namespace}
	for _, source := range n.Spec.Sources {
		texts = append(texts, source.Path)
	}
	for _, text := range texts {
		if placeholder := declared.PlaceholderIn(text); placeholder != "" {
			found = append(found, placeholder)
		}
	}
	return found
}

var toBeReplaced = regexp.MustCompile(`(?i)^(placeholder|(replace|change)[-_]?me)$`)

// awaitsSettings is true for a root whose project or revision is a placeholder, or a word that asks to be replaced.
func (n *node) awaitsSettings() bool {
	awaits := func(text string) bool { return declared.HasPlaceholder(text) || toBeReplaced.MatchString(text) }
	return n.Parent == nil && n.Set == nil &&
		(awaits(n.Spec.Project) || slices.ContainsFunc(n.Spec.Sources, func(source declared.Source) bool { return awaits(source.TargetRevision) }))
}

// doubtUnfilled is for such a root, and for a placeholder in what a parent or a set creates, unless that is a parameter which
// its template should have filled in. A comparison has no such doubt, since nothing shows that another tool fills it in.
func (d *descent) doubtUnfilled(found survey) {
	if !d.checkout.Start.IsSearched {
		return
	}
	for _, n := range found.nodes {
		if left := n.placeholders(); n.awaitsSettings() || (len(left) > 0 && !slices.Contains(left, "{{")) {
			n.Doubt = isTemplate
		}
	}
}

// fewestInUse is how many Applications must seem to be in use before others are taken to be left over.
const fewestInUse = 5

// doubtLeftovers is for what a kustomization leaves out, and for what stands alone where most Applications are created by others.
// A comparison has no such doubt, since a change that breaks one is no leftover.
func (d *descent) doubtLeftovers(found survey) {
	var alone, unused []*node
	created, listing, definesUnits := 0, found.mainListing(), map[string]bool{}
	for _, seed := range d.seeds {
		definesUnits[seed.File] = seed.DefinesUnits() && len(seed.Charts) == 0
	}
	for _, n := range found.nodes {
		switch seed := found.seeds[n.seed]; {
		case seed.LeftOut != nil && seed.LeftOut.IsOnPurpose:
			n.Doubt = d.checkout.Display(seed.LeftOut.Kustomization) + " has its root only in a comment, so it may be left over"
		case seed.IsUnnamed:
			n.Doubt = isUnused
		case n.Parent != nil || n.Set != nil || n.seed == listing:
			created++
		case len(n.Errors) > 0 && n.standsAlone() && slices.ContainsFunc(n.Read, func(name string) bool { return name != found.seeds[n.seed].File && definesUnits[name] }):
			// It would create others if it rendered.
		case n.standsAlone() && n.Doubt == "" && !d.checkout.IsGenerated(n.File):
			alone = append(alone, n)
		case n.IsLoose || (n.isStandIn && len(seed.Objects) == 0):
			unused = append(unused, n)
		}
	}
	if !d.checkout.Start.IsSearched || created < max(fewestInUse, len(alone)) {
		return
	}
	for _, n := range alone {
		n.Doubt = "no root creates this Application, so it may be left over"
	}
	for _, n := range unused {
		n.Doubt = isUnused
	}
}

// doubtFailingRoots is for all that follows from a root whose Applications mostly fail, while as many of other roots do not.
// Nobody runs such a tree for long, unless it is the main one and has just broken. A comparison has no such doubt.
func (d *descent) doubtFailingRoots(found survey) {
	const fewestFailed = 3
	if !d.checkout.Start.IsSearched || len(d.checkout.Bundles) > 0 {
		return
	}
	failed, sound, allSound := map[string]int{}, map[string]int{}, 0
	for _, n := range found.nodes {
		if root := found.seeds[n.seed].File; len(n.Errors) > 0 {
			failed[root]++
		} else if len(n.children) == 0 && !n.isStandIn && !n.IsLoose {
			sound[root]++
			allSound++
		}
	}
	for _, n := range found.nodes {
		if root := found.seeds[n.seed].File; failed[root] >= fewestFailed && failed[root] > sound[root] && allSound-sound[root] >= max(fewestInUse, failed[root]) {
			n.Doubt = cmp.Or(n.Doubt, "most Applications that follow from "+d.checkout.Display(root)+" fail, and those of other roots do not, so it may be left over")
		}
	}
}

// mainListing returns the seed that itself defines most of all Applications, or -1. Their parent is then out of sight.
func (s survey) mainListing() int {
	counts := map[int]int{}
	for _, n := range s.nodes {
		if n.standsAlone() {
			if counts[n.seed]++; 2*counts[n.seed] > len(s.nodes) {
				return n.seed
			}
		}
	}
	return -1
}

// standsAlone is true for an Application that nothing creates, and that is not known to create others.
func (n *node) standsAlone() bool {
	return n.Definition != nil && n.Parent == nil && n.Set == nil && len(n.children) == 0
}

// retire drops the seeds that only hold Applications which their parent has given up, and whose
// file has stayed behind. Nobody applies those by hand: the parent prunes them. It reports whether there were any.
func (d *descent) retire(before, after survey) bool {
	old, current := before.byName(), after.byName()
	isRetired := map[int]bool{}
	for _, n := range after.nodes {
		if n.Parent != nil {
			continue
		}
		former := old[n.Name]
		isGivenUp := n.standsAlone() && former != nil && former.Parent != nil && current[former.Parent.Name] != nil && current[former.Parent.Name].IsWhole() &&
			slices.Contains(former.Parent.Read, after.seeds[n.seed].File)
		others, hasOthers := isRetired[n.seed]
		isRetired[n.seed] = isGivenUp && (others || !hasOthers)
	}
	count := len(d.seeds)
	for i, retired := range after.seeds {
		if isRetired[i] && d.checkout.Start.IsSearched {
			d.seeds = slices.DeleteFunc(slices.Clone(d.seeds), func(s roots.Seed) bool { return s.File == retired.File })
		}
	}
	return len(d.seeds) < count
}
