package snapshot

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	corev1 "k8s.io/api/core/v1"
	utilversion "k8s.io/apimachinery/pkg/util/version"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

const (
	kind          = "ClusterSnapshot"
	formatVersion = 1
	declaredKey   = "declaredPools"
	separator     = "---\n"
	takeAgain     = "take it again with aicr snapshot"
)

// Encode returns the file. It keeps the declared pools of the earlier one, which may be empty, with their comments.
// If the file would be too large to read, its largest CRDs go without their schemas, and are returned.
func (t Taken) Encode(earlier Earlier) (text []byte, withoutSchema []string, err error) {
	header, err := kubeyaml.Marshal(t.Header)
	documents := make([][]byte, len(t.objects))
	encode := func(i int) (err error) {
		documents[i], err = kubeyaml.Marshal(t.objects[i].Object)
		return err
	}
	if err := cmp.Or(err, cmp.Or(parallel.Each(len(documents), encode)...)); err != nil {
		return nil, nil, err
	}
	header = slices.Concat([]byte("# Written by aicr snapshot. Edit nothing but "+declaredKey+", which stays when it is written again.\n"), earlier.declared, header)
	size, bySize := len(header), make([]int, len(documents))
	for i, document := range documents {
		size, bySize[i] = size+len(separator)+len(document), i
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return len(documents[b]) - len(documents[a]) })
	for _, i := range bySize {
		if versions := versionsOf(t.objects[i]); size > yamldoc.MaxFileSize*9/10 && len(versions) > 0 {
			for _, version := range versions {
				version["schema"] = map[string]any{"openAPIV3Schema": map[string]any{"type": "object", "x-kubernetes-preserve-unknown-fields": true}}
			}
			size -= len(documents[i])
			err = cmp.Or(err, encode(i))
			size, withoutSchema = size+len(documents[i]), append(withoutSchema, t.objects[i].GetName())
		}
	}
	return bytes.Join(append([][]byte{header}, documents...), []byte(separator)), withoutSchema, err
}

// Earlier is what stays of a file that is written again.
type Earlier struct{ declared []byte }

// Recall reads that. It refuses a file that is no snapshot, which may be the user's own.
func Recall(name string, text []byte) (Earlier, error) {
	if len(bytes.TrimSpace(text)) == 0 {
		return Earlier{}, nil
	}
	documents := documentsOf(text)
	header, err := readHeader(name, documents)
	if err != nil {
		return Earlier{}, err
	}
	declared := []byte(ownComment.ReplaceAllString(declaredLines.FindString(documents[0].text+"\n"), ""))
	if len(declared) == 0 && len(header.DeclaredPools) > 0 { // the file has been put into another style
		declared, err = kubeyaml.Marshal(map[string][]Pool{declaredKey: header.DeclaredPools})
	} else if len(declared) > 0 {
		declared = append(bytes.TrimSpace(declared), '\n')
	}
	return Earlier{declared}, err
}

var (
	ownComment    = regexp.MustCompile(`(?m)^# Written by aicr snapshot.*\n`)
	declaredLines = regexp.MustCompile(`(?m)(^#.*\n)*^` + declaredKey + `:.*\n(([ #\]}-].*)?\n)*`)
	documentStart = regexp.MustCompile(`(?m)^---[ \t]*\n`)
	hasKind       = regexp.MustCompile(`\bkind"?: *["']?` + kind + `\b`)
)

// document is one of a file, which starts after so many lines.
type document struct {
	text        string
	linesBefore int
}

// documentsOf returns at least one. The first is the header, with any marker before it.
func documentsOf(text []byte) (documents []document) {
	start, lines, header := 0, 0, hasKind.FindIndex(text)
	for _, marker := range append(documentStart.FindAllIndex(text, -1), []int{len(text), len(text)}) {
		if header == nil || marker[0] > header[0] {
			documents = append(documents, document{string(text[start:marker[0]]), lines})
			start, lines = marker[1], lines+bytes.Count(text[start:marker[1]], []byte("\n"))
		}
	}
	return documents
}

// readHeader quotes nothing of a file that is no snapshot, since a stranger may have named it.
func readHeader(name string, documents []document) (header Header, err error) {
	first := documents[0]
	if !hasKind.MatchString(first.text) {
		return header, problem.New(problem.Position{File: name}, "is no snapshot of a cluster", "name a file that aicr snapshot has written, or a new one for it to write")
	}
	place, err := yamldoc.ParseOne(name, []byte(first.text), yamldoc.Kubernetes)
	if err != nil {
		return header, err
	} else if found := yamldoc.Scalar(place.Node, "formatVersion"); found != fmt.Sprint(formatVersion) {
		return header, problem.New(place.At("formatVersion"), fmt.Sprintf("the format version is %q, and this aicr reads %d", found, formatVersion), "upgrade aicr")
	}
	var problems problem.List
	keys := strings.Fields("kind formatVersion version unknown apis pools volumeClasses argoCDs " + declaredKey)
	for key := range yamldoc.Entries(place.Node) {
		if !slices.Contains(keys, key.Value) {
			problems.Add(place.At(key.Value), fmt.Sprintf("unknown field %q", key.Value), problem.Suggest(key.Value, keys))
		}
	}
	for _, later := range documents[1:] {
		if at := strings.Index("\n"+later.text, "\ndeclared"); at >= 0 {
			line := later.linesBefore + 1 + strings.Count(later.text[:at], "\n")
			problems.Add(problem.Position{File: name, Line: line}, "pools are declared in the middle of an object", "move them to the top of the file")
		}
	}
	for i, item := range yamldoc.Items(place.Node, declaredKey) {
		problems.Collect(checkDeclared(place.Field(declaredKey).Item(i), item))
	}
	if err := kubeyaml.UnmarshalStrict([]byte(first.text), &header); err != nil && len(problems) == 0 {
		problems.Add(place.Position(), "cannot be read: "+err.Error(), "undo the edit")
	} else if _, invalid := utilversion.ParseGeneric(header.Version); invalid != nil && err == nil {
		problems.Add(place.At("version"), "this is no version of Kubernetes", "write it like v1.34.2")
	}
	return header, problems.Err()
}

func checkDeclared(at yamldoc.Place, item *yaml.Node) error {
	const example = "write it like {labels: {pool: gpu}, taints: [{key: nvidia.com/gpu, effect: NoSchedule}], allocatable: {nvidia.com/gpu: 8}}"
	var pool Pool
	text, err := yaml.Marshal(yamldoc.WritableTree(item))
	if err = cmp.Or(err, kubeyaml.UnmarshalStrict(text, &pool)); err != nil {
		return problem.New(at.Position(), "this is no pool: "+regexp.MustCompile(`^.*json: |^.*JSON: `).ReplaceAllString(err.Error(), ""), example)
	}
	if pool.Count <= 0 && yamldoc.Lookup(item, "count") != nil {
		return problem.New(at.At("count"), "the count is the most nodes that the pool can have", "write a number from 1 on, or leave it out for no limit")
	}
	for i, taint := range pool.Taints {
		if effects := []corev1.TaintEffect{corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute}; taint.Key == "" || !slices.Contains(effects, taint.Effect) {
			return problem.New(at.AtItem("taints", i), "a taint needs a key, and the effect NoSchedule, PreferNoSchedule or NoExecute", example)
		}
	}
	return nil
}

// IsOne tells the text of a snapshot from manifests.
func IsOne(text []byte) bool { return bytes.Contains(text, []byte(kind)) && hasKind.Match(text) }

// Reader parses once what many snapshots have in common, which is most of their CRDs. The zero value is ready, and safe for concurrent use.
type Reader struct {
	objects parallel.Memo[string, []*manifest.Outline]
}

// Read takes the text of a file.
func (r *Reader) Read(name string, text []byte) (*Snapshot, error) {
	documents := documentsOf(text)
	header, err := readHeader(name, documents)
	if err != nil {
		return nil, err
	}
	documents = documents[1:]
	parsed := make([][]*manifest.Outline, len(documents))
	err = cmp.Or(parallel.Each(len(documents), func(i int) (err error) {
		if parsed[i], err = r.objects.Do(documents[i].text, func() ([]*manifest.Outline, error) {
			objects, err := manifest.ParseLeniently(name, []byte(documents[i].text))
			return manifest.Outlines(objects, false), err
		}); err != nil {
			return problem.New(problem.Position{File: name, Line: documents[i].linesBefore + 1}, "the object that starts here is damaged", takeAgain)
		}
		return nil
	})...)
	s := &Snapshot{Header: header, File: name, digest: filetree.Sum(text), objects: map[string][]*manifest.Outline{}, byName: map[[3]string]*manifest.Outline{}}
	for _, object := range slices.Concat(parsed...) {
		kind := object.GroupKind()
		s.objects[kind], s.byName[[3]string{kind, object.Namespace, object.Name}] = append(s.objects[kind], object), object
	}
	return s, err
}
