package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/config/criteria"
	"github.com/aicr-bundler/aicr/pkg/internal/config/generation"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// Criteria describe a kind of cluster.
type Criteria = criteria.Criteria

// Query asks for a recipe by one of Criteria, Overlay and File.
type Query struct {
	Criteria Criteria
	// Overlay names one that is taken with its ancestors alone.
	Overlay string
	// File is an overlay from elsewhere, with the given Text. It joins the
	// catalogue, and asks by its criteria if it has any.
	File string
	Text []byte
	// Profile is name=value. Without it, a profile has its default.
	Profile string
}

// Compose returns the recipe that a query asks for. For criteria it takes the overlays that fit: the less specific
// first, equally specific ones by name, each after its ancestors. A value that neither the overlays nor AICR know
// is an error. Any other that no overlay uses gets a warning, or with overlays of aicr.run an error.
func (c *Catalog) Compose(query Query) (recipe *Recipe, warnings []string, err error) {
	switch {
	case query.File != "":
		return c.composeFile(query)
	case len(c.overlays) == 0:
		return nil, nil, problem.New(problem.Position{File: strings.Join(c.dirs, ", ")}, "the folder holds no overlays", "--data takes the recipes/ folder of an AICR checkout, or one laid out like it")
	case query.Overlay != "":
		recipe, err = c.chain(query.Overlay, query.Profile)
		return recipe, nil, err
	}
	asked := c.canonicalCriteria(query.Criteria)
	applied, warnings, err := c.match(asked)
	if err != nil {
		return nil, nil, err
	}
	recipe, err = c.compose(applied, asked, query.Profile)
	return recipe, warnings, err
}

func (c *Catalog) chain(name, choice string) (*Recipe, error) {
	leaf := c.overlays[name]
	if leaf == nil {
		return nil, problem.New(problem.Position{}, fmt.Sprintf("unknown overlay %q", name), problem.Suggest(name, slices.Sorted(maps.Keys(c.overlays))))
	}
	applied, err := c.withAncestors([]*overlay{leaf})
	if err != nil {
		return nil, err
	}
	return c.compose(applied, c.canonicalCriteria(*cmp.Or(leaf.Spec.Criteria, &Criteria{})), choice)
}

func (c *Catalog) composeFile(query Query) (*Recipe, []string, error) {
	place, err := yamldoc.ParseOne(query.File, query.Text, yamldoc.Standard)
	if err != nil {
		return nil, nil, err
	}
	own := map[string]*overlay{}
	if err := add(own, place, overlayKind, "overlay"); err != nil {
		return nil, nil, err
	}
	joined := &Catalog{overlays: map[string]*overlay{}, mixins: c.mixins, registry: c.registry}
	maps.Copy(joined.overlays, c.overlays)
	leaf := own[yamldoc.Scalar(place.Node, "metadata", "name")]
	// The catalogue may have been read from the file's own folder.
	delete(joined.overlays, leaf.Metadata.Name)
	if err := leaf.Spec.Criteria.CheckStated(place.Field("spec").Field("criteria"), joined.Choices); err != nil {
		return nil, nil, err
	}
	maps.Copy(joined.overlays, own)
	next := Query{Overlay: leaf.Metadata.Name, Profile: query.Profile}
	if len(withoutNodes(leaf.specific())) > 0 {
		next = Query{Criteria: *leaf.Spec.Criteria, Profile: query.Profile}
	}
	recipe, warnings, err := joined.Compose(next)
	if recipe != nil {
		recipe.Place = place.Field("spec")
	}
	return recipe, warnings, err
}

func rulesOf(overlays []*overlay) generation.Rules {
	versions := make([]string, len(overlays))
	for i, o := range overlays {
		versions[i] = o.APIVersion
	}
	return generation.Of(versions...)
}

// Choices returns the values that the overlays have for a criterion, for
// "overlay" their names, and for "profile" each name=value.
func (c *Catalog) Choices(criterion string) []string {
	choices := map[string]bool{}
	for name, o := range c.overlays {
		if criterion == "overlay" {
			choices[name] = true
		} else if declared := o.Spec.Profile; criterion == "profile" && declared != nil {
			for value := range declared.Values {
				choices[declared.Name+"="+value] = true
			}
		} else if value, ok := o.specific()[criterion]; ok {
			choices[value] = true
		}
	}
	return slices.Sorted(maps.Keys(choices))
}

func (c *Catalog) canonicalCriteria(asked Criteria) Criteria {
	for name, value := range asked.Words() {
		*value = c.canonical(name, *value)
	}
	return asked
}

// canonical also reads AICR's other spellings, unless the data uses them itself.
func (c *Catalog) canonical(criterion, value string) string {
	value = cmp.Or(strings.ToLower(strings.TrimSpace(value)), criteria.Any)
	synonym := map[string]string{
		"service=self-managed": criteria.Any, "service=self": criteria.Any, "service=vanilla": criteria.Any,
		"os=al2": "amazonlinux", "os=al2023": "amazonlinux",
	}[criterion+"="+value]
	if synonym == "" || slices.Contains(c.Choices(criterion), value) {
		return value
	}
	return synonym
}

// withAncestors returns base, then each overlay's chain root first, each overlay once.
func (c *Catalog) withAncestors(leaves []*overlay) ([]*overlay, error) {
	var applied []*overlay
	if base := c.overlays[baseOverlay]; base != nil {
		applied = append(applied, base)
	}
	for _, leaf := range leaves {
		var chain []*overlay
		for o := leaf; o != nil && !slices.Contains(applied, o); o = c.overlays[o.Spec.Base] {
			at := o.Place.Field("spec").At("base")
			if slices.Contains(chain, o) {
				return nil, problem.New(at, fmt.Sprintf("the overlay %s inherits from itself", o.Metadata.Name), "change the base of one overlay in the chain")
			}
			if o.Spec.Base != "" && c.overlays[o.Spec.Base] == nil {
				return nil, problem.New(at, fmt.Sprintf("unknown overlay %q", o.Spec.Base), problem.Suggest(o.Spec.Base, c.Choices("overlay")))
			}
			chain = append(chain, o)
		}
		slices.Reverse(chain)
		applied = append(applied, chain...)
	}
	return applied, nil
}
