package manifest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	// SkipUnserved is the value with which a wrapped chart leaves out the
	// custom resources whose CRDs it has yet to install. Helm, unlike Argo CD,
	// cannot install both in one step.
	SkipUnserved = "skipUnservedKinds"

	endOfGuard = "{{ end -}}\n"
	// helmErases is what Helm deletes from every rendered template.
	helmErases = "<no value>"
	// maxTemplateSize is the largest file that Helm loads.
	maxTemplateSize = 5 << 20
)

// WrapperOf and a component's name make the description of a chart that wraps its manifests.
const WrapperOf = "Manifests of "

// Wrapped is the templates folder of a chart that renders to given objects.
type Wrapped struct {
	Templates filetree.Tree
	// Oversized is true if an object needs server-side apply.
	Oversized bool
	// UsesOwnCRDs is true if the chart heeds SkipUnserved.
	UsesOwnCRDs bool
}

// Wrap gives each object a template of its own, which starts with header. The
// templates are named after the objects, since Helm treats some file names
// specially.
func Wrap(objects []Object, header string) (Wrapped, error) {
	defined := map[[2]string]bool{}
	for _, object := range objects {
		if group, kind, isCRD := object.Defines(); isCRD {
			defined[[2]string{group, kind}] = true
		}
	}
	templates, oversized := make([]filetree.File, len(objects)), make([]bool, len(objects))
	isGuarded := func(o Object) bool { return defined[[2]string{o.Group(), o.Kind}] }
	if err := problem.Join(parallel.Each(len(objects), func(i int) (err error) {
		oversized[i] = objects[i].Oversized()
		templates[i], err = objects[i].template(header, isGuarded(objects[i]))
		return err
	})...); err != nil {
		return Wrapped{}, err
	}
	wrapped := Wrapped{Templates: filetree.Tree{}, Oversized: slices.Contains(oversized, true), UsesOwnCRDs: slices.ContainsFunc(objects, isGuarded)}
	for i, object := range objects {
		wrapped.Templates[object.fileName(wrapped.Templates)] = templates[i]
	}
	return wrapped, nil
}

// template renders to the object; if guarded, only where SkipUnserved allows.
func (o Object) template(header string, guarded bool) (filetree.File, error) {
	o, err := o.withoutHooks()
	if err != nil {
		return filetree.File{}, err
	}
	text, err := o.helmProofText()
	if err != nil {
		return filetree.File{}, err
	}
	if text = escape(text); guarded {
		text = fmt.Sprintf("{{ if or (not .Values.%s) (.Capabilities.APIVersions.Has %q) -}}\n%s%s", SkipUnserved, o.APIVersion+"/"+o.Kind, text, endOfGuard)
	}
	template := append([]byte(escape(header)), text...)
	if len(template) > maxTemplateSize {
		return filetree.File{}, problem.New(o.Place.Position(),
			fmt.Sprintf("%s %s is larger than the %d MiB that Helm loads", o.Kind, o.Name, maxTemplateSize>>20), "split it into smaller objects")
	}
	return filetree.NewFile(template), nil
}

func escape(text string) string { return strings.ReplaceAll(text, "{{", `{{ "{{" }}`) }

func (o Object) fileName(taken filetree.Tree) string {
	const maxStem = 100
	stem := strings.Map(func(r rune) rune {
		if (r >= 'a' && r <= 'z') || (r >= '0' && r <= '9') || r == '.' {
			return r
		}
		return '-'
	}, strings.ToLower(o.Kind+"-"+cmp.Or(o.Name, "generated")))
	stem = strings.TrimLeft(stem[:min(len(stem), maxStem)], ".")
	name := stem + ".yaml"
	for n := 2; taken.Has(name); n++ {
		name = fmt.Sprintf("%s-%d.yaml", stem, n)
	}
	return name
}

// helmProofText returns YAML that means the same after Helm has erased
// helmErases, cut it at each line that starts with "---", and trimmed it.
// That is the text as written wherever possible.
func (o Object) helmProofText() (string, error) {
	if o.text != "" && survivesHelm(o.text, o.Place.Node) {
		return strings.TrimLeft(o.text, "\n"), nil
	}
	text, err := yamldoc.Encode("", helmProof(o.Place.Node))
	// Every occurrence is now within double quotes, where an escape can stand for it.
	return strings.ReplaceAll(string(text), helmErases, `\x3c`+helmErases[1:]), err
}

func survivesHelm(text string, root *yaml.Node) bool {
	last := root
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	endsInBlock := last.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
	trimmed := strings.TrimSpace(text)
	return root.Column == 1 && root.Style == 0 &&
		!strings.Contains(text, helmErases) && !strings.Contains(text, "\n---") && !strings.HasPrefix(trimmed, "---") &&
		!strings.HasPrefix(text, " ") && !strings.Contains(text, "%YAML") &&
		(strings.HasSuffix(text, trimmed[len(trimmed)-1:]+"\n") || (!endsInBlock && trimmed == strings.Trim(text, " \n")))
}

func helmProof(root *yaml.Node) *yaml.Node {
	tree := yamldoc.WritableTree(root)
	yamldoc.Visit(tree, func(node *yaml.Node) {
		if text := node.Value; strings.Contains(text, helmErases) || strings.HasPrefix(text, "---") || (node.Style == 0 && text != strings.TrimSpace(text)) {
			node.Style = yaml.DoubleQuotedStyle
		}
	})
	return tree
}
