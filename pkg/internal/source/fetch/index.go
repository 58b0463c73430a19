package fetch

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"helm.sh/helm/v3/pkg/chart"
	strictyaml "sigs.k8s.io/yaml"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// index is the path of a downloaded index.yaml.
type index string

// listing is what an index has for one chart, and the names of all its charts.
type listing struct {
	entries []indexEntry
	// skipped has, by version, why Helm leaves out an entry.
	skipped map[string]error
	charts  []string
}

type indexEntry struct {
	Version, Digest string
	URLs            []string
	// unread is these fields as YAML, if a scan has taken only the version. Few entries are ever needed.
	unread []byte
}

func (e indexEntry) whole() (indexEntry, error) {
	text := e.unread
	e.unread = nil
	err := yaml.Unmarshal(text, &e)
	return e, err
}

func (l *listing) add(entry indexEntry, fault error) {
	if fault == nil {
		l.entries = append(l.entries, entry)
		return
	}
	if l.skipped == nil {
		l.skipped = map[string]error{}
	}
	l.skipped[entry.Version] = fault
}

func (l *listing) versions() (versions []string) {
	for _, entry := range l.entries {
		versions = append(versions, entry.Version)
	}
	return versions
}

func (i index) list(chart string) (listing, error) {
	file, err := os.Open(string(i))
	if err != nil {
		return listing{}, err
	}
	defer file.Close()
	found, err := readListing(file, chart)
	if err != nil {
		return listing{}, advise("check that source is the URL of a Helm repository; if it is, tell its owner", "Helm refuses its index.yaml: %.300s", err)
	}
	if len(found.entries)+len(found.skipped) == 0 {
		return listing{}, advise("check the field chart, which in a recipe defaults to the component's name; "+problem.Suggest(chart, found.charts), "the repository has no chart named %q", chart)
	}
	return found, nil
}

func (i index) find(chart, version string) (indexEntry, error) {
	found, err := i.list(chart)
	if err != nil {
		return indexEntry{}, err
	}
	n, err := chooseVersion(version, found.versions())
	if err == nil {
		return found.entries[n].whole()
	}
	if fault := cmp.Or(found.skipped[version], found.skipped["v"+version]); fault != nil {
		err = advise("choose another version, or tell the repository's owner", "Helm skips its entry in index.yaml: %w", fault)
	}
	return indexEntry{}, err
}

// readListing refuses the indexes that Helm does. Decoding one whole takes twenty times
// its size in memory, so that is done only when a scan cannot vouch for it.
func readListing(file io.ReadSeeker, chart string) (listing, error) {
	for _, scan := range []func(io.Reader, string) (listing, error){scanJSON, scanYAML} {
		if found, err := scan(file, chart); err == nil {
			return found, nil
		}
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return listing{}, err
		}
	}
	text, err := io.ReadAll(file)
	if err != nil {
		return listing{}, err
	}
	return decodeIndex(text, chart)
}

// helmIndex and helmEntry have the fields of Helm's own types, whose package is too heavy to link.
type helmIndex struct {
	APIVersion  string                  `json:"apiVersion"`
	Generated   time.Time               `json:"generated"`
	Entries     map[string][]*helmEntry `json:"entries"`
	PublicKeys  []string                `json:"publicKeys"`
	ServerInfo  map[string]any          `json:"serverInfo"`
	Annotations map[string]string       `json:"annotations"`
}

type helmEntry struct {
	*chart.Metadata
	URLs          []string  `json:"urls"`
	Created       time.Time `json:"created"`
	Removed       bool      `json:"removed"`
	Digest        string    `json:"digest"`
	Checksum      string    `json:"checksum"`
	Engine        string    `json:"engine"`
	TillerVersion string    `json:"tillerVersion"`
	URL           string    `json:"url"`
}

// read returns what is needed of an entry and, if Helm skips it, why.
func (e *helmEntry) read() (indexEntry, error) {
	if e == nil || e.Metadata == nil {
		return indexEntry{}, errors.New("it is empty")
	}
	e.APIVersion = cmp.Or(e.APIVersion, chart.APIVersionV1)
	fault := e.Validate()
	// Helm lets this one pass, since some servers leave out the aliases.
	if fault != nil && strings.HasPrefix(fault.Error(), "validation: more than one dependency with name or alias") {
		fault = nil
	}
	return indexEntry{Version: e.Version, Digest: e.Digest, URLs: e.URLs}, fault
}

// decodeIndex is strict with YAML and lenient with JSON, as Helm is.
func decodeIndex(text []byte, chart string) (found listing, err error) {
	var whole helmIndex
	if json.Valid(text) {
		err = json.Unmarshal(text, &whole)
	} else {
		err = strictyaml.UnmarshalStrict(text, &whole)
	}
	if err != nil {
		return listing{}, cmp.Or(errors.Unwrap(err), err)
	} else if whole.APIVersion == "" {
		return listing{}, errors.New("it has no apiVersion")
	}
	for name := range whole.Entries {
		found.charts = append(found.charts, name)
	}
	for _, entry := range whole.Entries[chart] {
		found.add(entry.read())
	}
	return found, nil
}
