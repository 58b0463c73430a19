package walk

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"helm.sh/helm/v3/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// values merges a source's value files, inline values and parameters. Without
// a chart's folder, it passes over the files that would be there.
func (r *resolver) values(ctx context.Context, source Source, chart folder) (map[string]any, error) {
	merged := map[string]any{}
	options := source.Helm
	if options == nil {
		return merged, nil
	}
	for _, name := range options.ValueFiles {
		texts, err := r.valueFiles(ctx, source, chart, name, r.readYAML)
		if errors.Is(err, fs.ErrNotExist) && options.IgnoreMissingValueFiles {
			continue
		} else if err != nil {
			return nil, err
		}
		for _, text := range texts {
			if err := mergeText(merged, text); err != nil {
				return nil, fmt.Errorf("the value file %s: %w", name, err)
			}
		}
	}
	if options.ValuesObject != nil {
		mergeInto(merged, options.ValuesObject)
	} else if err := yamldoc.CheckUnseen("helm.values", []byte(options.Values)); err != nil {
		return nil, err
	} else if err := mergeText(merged, []byte(options.Values)); err != nil {
		return nil, fmt.Errorf("helm.values: %w", err)
	}
	return merged, r.setParameters(ctx, source, chart, merged)
}

func (r *resolver) setParameters(ctx context.Context, source Source, chart folder, merged map[string]any) error {
	for _, parameter := range source.Helm.Parameters {
		value, parse := r.expand(parameter.Value, source), strvals.ParseInto
		if !strings.HasPrefix(value, "{") || !strings.HasSuffix(value, "}") {
			value = strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace(value)
		}
		if parameter.ForceString {
			parse = strvals.ParseIntoString
		}
		if parse(parameter.Name+"="+value, merged) != nil {
			return fmt.Errorf("Helm cannot set the parameter %s", parameter.Name) //nolint:staticcheck // Helm is a name
		}
	}
	for _, parameter := range source.Helm.FileParameters {
		texts, err := r.valueFiles(ctx, source, chart, parameter.Path, r.read)
		if err == nil && len(texts) > 0 {
			err = strvals.ParseIntoFile(parameter.Name+"=file", merged, func([]rune) (any, error) { return string(texts[0]), nil })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// valueFiles returns the contents of the file, or the files, that an entry of valueFiles names.
func (r *resolver) valueFiles(ctx context.Context, source Source, at folder, entry string, read func(folder, string) ([]byte, error)) ([][]byte, error) {
	name := entry
	if strings.Contains(entry, "://") {
		return nil, notCheckedError("the value file at " + address.Redact(entry))
	}
	if first, rest, _ := strings.Cut(entry, "/"); strings.HasPrefix(first, "$") && (len(r.app.Spec.Sources) > 0 || !strings.Contains(first, "ARGOCD_")) {
		lender := slices.IndexFunc(r.app.Sources(), func(s Source) bool { return "$"+s.Ref == first && s.Chart == "" })
		if lender < 0 {
			return nil, fmt.Errorf("%w: the value file %s needs a Git source with ref: %s", ErrUnknownRef, entry, first[1:])
		}
		var err error
		if at, err = r.repository(ctx, r.app.Sources()[lender]); err != nil {
			return nil, err
		}
		name = rest
	}
	if name = r.expand(name, source); path.IsAbs(name) {
		at.dir, name = ".", strings.TrimLeft(name, "/")
	}
	if at.fsys == nil {
		return nil, nil
	}
	name, err := within(at.dir, name)
	if err != nil {
		return nil, err
	}
	names := []string{name}
	if strings.ContainsAny(entry, "*?[") {
		if matches, _ := doublestar.Glob(at.fsys, name, doublestar.WithFilesOnly()); len(matches) > 0 { // no match fails below
			names = slices.Sorted(slices.Values(matches))
		}
	}
	texts := make([][]byte, len(names))
	for i, name := range names {
		if texts[i], err = read(at, name); problem.Is(err) {
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%w: the value file %s: %w", ErrBadPath, entry, causeOf(err))
		}
	}
	return texts, nil
}

func causeOf(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fs.ErrNotExist
	}
	return err
}

func mergeText(merged map[string]any, text []byte) error {
	var parsed map[string]any
	if err := yaml.Unmarshal(text, &parsed); err != nil {
		return err
	}
	mergeInto(merged, parsed)
	return nil
}

// mergeInto merges as Helm does between value files, and shares no map with upper.
func mergeInto(lower, upper map[string]any) {
	for key, value := range upper {
		over, isMap := value.(map[string]any)
		if !isMap {
			lower[key] = value
			continue
		}
		under, isMap := lower[key].(map[string]any)
		if !isMap {
			under = map[string]any{}
			lower[key] = under
		}
		mergeInto(under, over)
	}
}
