package plan

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
)

const trustRemedy = "if you trust this branch, aicr bundle prints the message"

// private returns those of the files whose text a command may not print: Git ignores them, and the recipe, the site
// or the settings with the criteria may be committed, and so a stranger's. A data folder that is ignored whole is a catalogue's checkout.
func (p *Plan) private(ctx context.Context, names []string) (map[string]bool, error) {
	probes := make([]string, len(p.dataDirs))
	for i, dir := range p.dataDirs {
		probes[i] = input.AnyFileIn(dir)
	}
	ignored, err := input.Ignored(ctx, slices.Concat(names, probes))
	private := maps.Clone(ignored)
	for _, probe := range probes {
		maps.DeleteFunc(private, func(name string, _ bool) bool { return ignored[probe] && input.IsBelow(filepath.Dir(probe), name) })
	}
	if len(private) == 0 || p.isComposed || git.MayBeCommitted(ctx, p.file) ||
		slices.ContainsFunc(p.Clusters, func(c *Cluster) bool {
			return c.Recipe.Place.File != "" && git.MayBeCommitted(ctx, c.Recipe.Place.File)
		}) {
		return private, err
	}
	return nil, err
}

// Withhold rewords the problems in err that may quote a private file.
func (p *Plan) Withhold(ctx context.Context, err error) error {
	return input.Withhold(ctx, err, p.private, trustRemedy)
}

// ValuesOf returns a component's values, and those of their files whose text a command may not print.
func (p *Plan) ValuesOf(ctx context.Context, cluster *Cluster, component *Component) (final *values.Value, private map[string]bool, err error) {
	s, private, err := p.stackOf(ctx, cluster, component)
	return s.Values, private, err
}

func (p *Plan) stackOf(ctx context.Context, cluster *Cluster, component *Component) (*stack, map[string]bool, error) {
	s := cluster.stack(component)
	if err := s.problems.Err(); err != nil {
		return s, nil, p.Withhold(ctx, err)
	}
	private, err := p.private(ctx, s.Files)
	return s, private, err
}

// comesFrom reports whether any part of v was read from one of the files.
func comesFrom(v *values.Value, files map[string]bool) bool {
	for _, field := range v.Fields() {
		if comesFrom(field, files) {
			return true
		}
	}
	return files[v.Origin().At.File] || slices.ContainsFunc(v.Items(), func(item *values.Value) bool { return comesFrom(item, files) })
}

// IsUsers reports whether a value is the user's own. Under --data, it is if its file lies in the
// clone of the recipe or the site or, where there is no clone, in its folder.
func (p *Plan) IsUsers(origin values.Origin) bool {
	if !origin.Stock || origin.At.Line == 0 {
		return !origin.Stock
	}
	home, _, _ := git.Locate(p.file)
	top, _, _ := git.Locate(origin.At.File)
	return top == home && (home != "" || input.IsBelow(filepath.Dir(p.file), origin.At.File))
}
