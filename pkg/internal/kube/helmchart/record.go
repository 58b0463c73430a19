package helmchart

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path"
	"strings"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/release"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
)

// MaxRecord is the most that a Secret holds, and so the most that Helm can keep of a release.
const MaxRecord = 1 << 20

// Storage is the form in which a deployer has Helm keep a release's objects.
type Storage int

// The forms.
const (
	// NotStored is for a deployer that has Helm only render.
	NotStored Storage = iota
	AsRendered
	// Kustomized objects have been through Kustomize, which sorts their keys and drops their comments.
	Kustomized
)

// Record is what Helm keeps of a release.
type Record struct {
	// Chart is kept with its crds folder and its other files. Of its subcharts, only the default values are.
	Chart  filetree.Tree
	Values map[string]any
	// Objects are in the order of the install. Like Hooks, they name their Source from within the chart.
	Objects, Hooks []Document
	Storage        Storage
}

// Exceeds returns the size of the record as Helm stores it, if that is more than limit. The size lacks the
// notes and the times, and so is a little short. It is false for a chart that does not load.
func (r Record) Exceeds(limit int) (size int, exceeds bool) {
	if r.Storage == NotStored || r.ceiling() <= limit {
		return 0, false
	}
	text, err := r.encode()
	// Helm's level of compression is many times slower, and gives less.
	if err != nil || storedSize(text, gzip.BestSpeed) <= limit {
		return 0, false
	}
	size = storedSize(text, gzip.BestCompression)
	return size, size > limit
}

// ceiling is what the record would take if nothing in it could be compressed.
func (r Record) ceiling() int {
	const perEntry = 64
	values, _ := json.Marshal(r.Values) // encode fails on them too
	raw := len(values)
	for name, file := range r.Chart {
		raw += len(name) + len(file.Data) + perEntry
	}
	for _, documents := range [][]Document{r.Objects, r.Hooks} {
		for _, document := range documents {
			raw += len(document.Source) + len(document.Text) + perEntry
		}
	}
	// Files are in base64 within the JSON, which gzip does not wholly undo.
	return base64.StdEncoding.EncodedLen(raw + raw/10)
}

func (r Record) encode() ([]byte, error) {
	loaded, err := load(r.Chart)
	if err == nil {
		err = chartutil.ProcessDependenciesWithMerge(loaded, r.Values)
	}
	if err != nil {
		return nil, err
	}
	var manifest strings.Builder
	for _, object := range r.Objects {
		if r.Storage == Kustomized {
			object.Text = kustomized(object.Text)
		}
		fmt.Fprintf(&manifest, "---\n# Source: %s\n%s", path.Join(loaded.Name(), object.Source), object.Text)
	}
	record := release.Release{Chart: loaded, Config: r.Values, Manifest: manifest.String()}
	for _, hook := range r.Hooks {
		record.Hooks = append(record.Hooks, &release.Hook{Path: path.Join(loaded.Name(), hook.Source), Manifest: string(hook.Text)})
	}
	return json.Marshal(record)
}

// kustomized returns an object as Helm gets it back from Kustomize, or else as it is.
func kustomized(text []byte) []byte {
	var fields map[string]any
	if yaml.Unmarshal(text, &fields) != nil {
		return text
	}
	written, err := kyaml.Marshal(fields)
	if err != nil {
		return text
	}
	return written
}

func storedSize(text []byte, level int) int {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, level) // the level is one of gzip's
	_, _ = writer.Write(text)                        // a buffer takes all
	_ = writer.Close()
	return base64.StdEncoding.EncodedLen(packed.Len())
}
