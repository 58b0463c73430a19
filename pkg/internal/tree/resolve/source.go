package resolve

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/kustomize"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/checkout"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

var refName = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

// checkSources refuses what Argo CD refuses before it fetches anything.
func checkSources(sources []declared.Source) error {
	refs := map[string]declared.Source{}
	for _, source := range sources {
		_, isTaken := refs[source.Ref]
		switch {
		case source.RepoURL == "":
			return errors.New("a source has no repoURL")
		case source.Ref == "" || len(sources) == 1:
		case !refName.MatchString(source.Ref):
			return fmt.Errorf("the ref %q may hold only letters, digits, _ and -", source.Ref)
		case isTaken:
			return fmt.Errorf("two sources have ref: %s", source.Ref)
		default:
			refs[source.Ref] = source
		}
	}
	for _, source := range sources {
		revisions := map[string]string{}
		for _, file := range source.ValueFiles() {
			first, _, _ := strings.Cut(file, "/")
			lender, found := refs[strings.TrimPrefix(first, "$")]
			if !found || first[0] != '$' {
				continue
			}
			url := address.NormalizeGit(lender.RepoURL)
			if earlier, found := revisions[url]; found && earlier != lender.TargetRevision {
				return fmt.Errorf("its value files come from two revisions of %s, %q and %q, which Argo CD refuses", address.Redact(lender.RepoURL), earlier, lender.TargetRevision)
			}
			revisions[url] = lender.TargetRevision
		}
	}
	return nil
}

func (l *lookup) input(ctx context.Context, source declared.Source) (toolInput, error) {
	at, err := l.locate(ctx, source)
	if err != nil {
		// The value files that come through refs can be checked all the same.
		_, valuesErr := l.values(ctx, source, checkout.Folder{})
		l.out.record(valuesErr)
		return nil, err
	}
	if source, err = l.withOverrides(source, at); err != nil {
		return nil, err
	}
	tool, err := toolFor(source, at)
	switch {
	case err != nil:
		return nil, err
	case tool == "helm":
		return l.helm(ctx, source, at)
	case tool == "kustomize":
		return l.kustomize(ctx, source, at)
	case tool == "plugin":
		return nil, notCheckedError("what a config management plugin renders")
	case source.Directory == nil:
		// A plugin that discovers a chart or a kustomization is passed over, since it nearly always runs that same tool.
		if file := l.checkout.PluginFor(at); file != "" {
			return nil, notCheckedError("what the config management plugin in " + l.checkout.Display(file) + " renders")
		}
	}
	return l.directory(source, at), nil
}

// toolFor decides as Argo CD does: by the source's own settings, else by the files in its folder.
func toolFor(source declared.Source, at checkout.Folder) (string, error) {
	if stated := source.Tools(); len(stated) > 1 {
		return "", errors.New("a source has settings for more than one of helm, kustomize, directory and plugin")
	} else if len(stated) == 1 {
		return stated[0], nil
	}
	entries, err := fs.ReadDir(at.FS, at.Dir)
	tool := "directory"
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), helmchart.MetadataFile) {
			tool = "helm"
		} else if kustomize.IsKustomization(entry.Name()) {
			tool = "kustomize"
		}
	}
	return tool, err
}

// expand replaces Argo CD's build variables. As there, an unknown one becomes empty.
func (l *lookup) expand(text string, source declared.Source) string {
	return os.Expand(text, func(name string) string {
		return map[string]string{
			"$": "$", "ARGOCD_APP_NAME": l.unit.Instance, "ARGOCD_APP_NAMESPACE": l.unit.Spec.Destination.Namespace,
			"ARGOCD_APP_PROJECT_NAME": l.unit.Spec.Project, "ARGOCD_APP_SOURCE_PATH": source.Path, "ARGOCD_APP_SOURCE_REPO_URL": source.RepoURL,
			"ARGOCD_APP_SOURCE_TARGET_REVISION": source.TargetRevision,
			// The commit does not exist yet.
			"ARGOCD_APP_REVISION": source.TargetRevision, "ARGOCD_APP_REVISION_SHORT": source.TargetRevision, "ARGOCD_APP_REVISION_SHORT_8": source.TargetRevision,
		}[name]
	})
}

// withOverrides applies the .argocd-source files in the folder of an Application's source.
func (l *lookup) withOverrides(source declared.Source, at checkout.Folder) (declared.Source, error) {
	if !l.unit.Spec.IsApplication() {
		return source, nil
	}
	for _, name := range []string{".argocd-source.yaml", ".argocd-source-" + l.unit.Instance + ".yaml"} {
		text, err := l.readYAML(at, path.Join(at.Dir, name))
		if problem.Is(err) {
			return source, err
		} else if err != nil {
			continue
		}
		if source, err = patched(source, text); err != nil {
			return source, fmt.Errorf("%s: %w", name, err)
		}
	}
	return source, nil
}

// patched changes how a source is rendered, and never where it is.
func patched(source declared.Source, patch []byte) (result declared.Source, err error) {
	if patch, err = yaml.YAMLToJSON(patch); err != nil || string(patch) == "null" {
		return source, err
	}
	text, err := json.Marshal(source)
	if err == nil {
		text, err = jsonpatch.MergePatch(text, patch)
	}
	if err == nil {
		err = json.Unmarshal(text, &result)
	}
	result.RepoURL, result.Path, result.Chart, result.TargetRevision = source.RepoURL, source.Path, source.Chart, source.TargetRevision
	return result, err
}

func (l *lookup) read(at checkout.Folder, name string) ([]byte, error) {
	text, err := yamldoc.ReadFile(at.FS, name)
	if (err == nil || errors.Is(err, git.ErrIgnored)) && at.InCheckout {
		l.out.Read = append(l.out.Read, name)
	}
	return text, cmp.Or(err, git.Withheld(name, text))
}

// readYAML is read for a file that is then parsed as Argo CD or Helm would.
func (l *lookup) readYAML(at checkout.Folder, name string) ([]byte, error) {
	text, err := l.read(at, name)
	if err != nil {
		return nil, err
	}
	return text, vet(at, l.checkout.Display(name), text)
}

// vet holds any YAML to the limits. In the checkout, which the user can mend,
// it also refuses what would be misread.
func vet(at checkout.Folder, name string, text []byte) error {
	if at.InCheckout {
		return yamldoc.CheckUnseen(name, text)
	}
	return yamldoc.CheckLimits(name, text)
}
