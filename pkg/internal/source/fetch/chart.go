package fetch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const maxDependencyDepth = 10

// Chart returns the files of a chart in a repository or registry, with all its
// dependencies. The caller must not change them.
func (c *Client) Chart(ctx context.Context, ref Reference, pins *Pins) (filetree.Tree, error) {
	return assembly{client: c, pins: pins}.remote(ctx, ref)
}

// ChartIn is Chart for the chart in a folder. A folder that is no chart gives a problem.
func (c *Client) ChartIn(ctx context.Context, fsys fs.FS, dir string, pins *Pins) (filetree.Tree, error) {
	return assembly{client: c, pins: pins}.folder(ctx, fsys, dir)
}

// BuiltChartIn is ChartIn as Argo CD has Helm do it: the lock file must be current, and
// what a dependency's own dependencies lack is left out.
func (c *Client) BuiltChartIn(ctx context.Context, fsys fs.FS, dir string, pins *Pins) (filetree.Tree, error) {
	return assembly{client: c, pins: pins, asHelm: true}.folder(ctx, fsys, dir)
}

// WithDependencies is ChartIn for a folder whose own files have been read.
func (c *Client) WithDependencies(ctx context.Context, files filetree.Tree, fsys fs.FS, dir string, pins *Pins) (filetree.Tree, error) {
	return assembly{client: c, pins: pins}.complete(ctx, files, fsys, dir)
}

// assembly completes a chart with its dependencies, as "helm dependency build" would.
type assembly struct {
	client *Client
	pins   *Pins
	depth  int
	asHelm bool
}

func (a assembly) remote(ctx context.Context, ref Reference) (filetree.Tree, error) {
	c := a.client
	archive, err := c.archive(ctx, ref, a.pins, func(ctx context.Context) (blob, error) {
		if source := c.Mirror(ref.Source); address.IsOCI(source) {
			return c.pull(ctx, source+"/"+ref.Chart, ref.Version)
		}
		return c.download(ctx, ref, a.pins)
	})
	if err != nil {
		return nil, err
	}
	unpack := helmchart.Unpack
	if a.pins == nil {
		unpack = helmchart.UnpackToRender
	}
	files, err := c.charts.Do(fmt.Sprint(archive.Sum, a.pins == nil), func() (filetree.Tree, error) { return unpack(archive.Data) })
	if err != nil {
		return nil, c.failure(ref, advise("choose another version, or tell the chart's publisher", "the archive is refused: %w", err))
	}
	// The first release took another build, which a pin or the cache may still give. A registry goes by the tag alone.
	if strings.Contains(ref.Version, "+") && !address.IsOCI(c.Mirror(ref.Source)) {
		if metadata, err := helmchart.Metadata(files); err == nil && isOtherBuild(ref.Version, metadata.Version) {
			return nil, c.failure(ref, advise("name a build that the repository has; --update-pins fetches it anew", "the archive is that of %s", metadata.Version))
		}
	}
	a.pins.record(Pin{Reference: ref, SHA256: archive.Sum})
	return a.complete(ctx, files, nil, "")
}

func (a assembly) folder(ctx context.Context, fsys fs.FS, dir string) (filetree.Tree, error) {
	files, err := helmchart.ReadFolder(fsys, dir)
	if err != nil {
		return nil, helmchart.Unusable(dir, err)
	}
	return a.complete(ctx, files, fsys, dir)
}

// PluginError is for a chart's dependency that Helm can fetch only with a plugin.
type PluginError struct{ Dependency, Scheme string }

func (e PluginError) Error() string {
	return fmt.Sprintf("the chart's dependency %s, which needs a Helm plugin for %s://", e.Dependency, e.Scheme)
}

func unusable(message, remedy string) error { return problem.New(problem.Position{}, message, remedy) }

// complete adds the missing dependencies, unpacked. Local ones are looked for
// in fsys, from dir.
func (a assembly) complete(ctx context.Context, files filetree.Tree, fsys fs.FS, dir string) (filetree.Tree, error) {
	missing, err := helmchart.MissingDependencies(files)
	if err != nil {
		return nil, unusable("the chart cannot be read: "+err.Error(), "mend it, or choose another version")
	}
	if len(missing) == 0 || (a.asHelm && a.depth > 0) {
		return files, nil
	}
	if a.asHelm && helmchart.HasStaleLock(files) {
		return nil, unusable("the chart's lock file is out of step with its dependencies, which helm dependency build refuses", "run helm dependency update in the chart")
	}
	if a.depth++; a.depth > maxDependencyDepth {
		return nil, unusable(fmt.Sprintf("chart dependencies nest deeper than the limit of %d", maxDependencyDepth), "look for a cycle among them")
	}
	subcharts := make([]filetree.Tree, len(missing))
	if err := problem.Join(parallel.Limited(parallel.Downloads, len(missing), func(i int) (err error) {
		subcharts[i], err = a.dependency(ctx, missing[i], fsys, dir)
		return err
	})...); err != nil {
		return nil, err
	}
	files = maps.Clone(files)
	for i, dependency := range missing {
		folder := "charts/" + dependency.Name
		if files.Has(folder + "/" + helmchart.MetadataFile) {
			folder += fmt.Sprint("-", i)
		}
		files.Mount(folder, subcharts[i])
	}
	return files, nil
}

func (a assembly) dependency(ctx context.Context, d helmchart.Dependency, fsys fs.FS, dir string) (filetree.Tree, error) {
	if d.Name == "" || d.Name != path.Base(d.Name) || strings.HasPrefix(d.Name, ".") || strings.Contains(d.Name, `\`) {
		return nil, unusable(fmt.Sprintf("the chart has a dependency named %q", d.Name), "give it a chart's name")
	}
	if relative, isLocal := strings.CutPrefix(d.Repository, "file://"); isLocal || d.Repository == "" {
		if target := path.Join(dir, relative); isLocal && fsys != nil && !path.IsAbs(relative) && fs.ValidPath(target) {
			files, err := a.folder(ctx, fsys, target)
			if err == nil && a.asHelm && !d.IsMetBy(files) {
				err = unusable(fmt.Sprintf("the chart in %s is not the version %s that Chart.yaml or its lock file asks for", target, d.Version), "make them agree")
			}
			return files, err
		}
		return nil, unusable(fmt.Sprintf("the chart's dependency %s is neither in its charts folder nor within reach", d.Name),
			"put it in charts/, or give it a repository")
	}
	if scheme, _, ok := strings.Cut(d.Repository, "://"); ok && a.asHelm && !slices.Contains([]string{"http", "https", "oci"}, scheme) {
		return nil, PluginError{Dependency: d.Name, Scheme: scheme}
	}
	source, err := a.client.repositoryURL(d.Repository)
	if err = errors.Join(err, address.CheckChartRepository(source)); err != nil {
		return nil, unusable(fmt.Sprintf("the chart's dependency %s has the repository %q, which cannot be used", d.Name, address.Redact(d.Repository)),
			"give it a URL without a password, or add the repository with helm repo add")
	}
	// Without pins nothing is being written, and the newest match is what Argo CD would take.
	if !d.Locked && a.pins != nil && !helmchart.IsExact(d.Version, address.IsOCI(source)) {
		return nil, unusable(fmt.Sprintf("the chart's dependency %s has no exact version: %q is a range, and no Chart.lock settles it", d.Name, d.Version),
			"run helm dependency update in the chart, and keep its Chart.lock")
	}
	return a.remote(ctx, Reference{Source: source, Chart: d.Name, Version: d.Version})
}
