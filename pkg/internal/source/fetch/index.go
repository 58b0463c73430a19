package fetch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// index is the path of a downloaded index.yaml. Decoding one whole takes twenty
// times its size in memory, so it is scanned, and only a few fields of one
// chart's entries are decoded.
type index string

type indexEntry struct {
	Version string   `json:"version" yaml:"version"`
	Digest  string   `json:"digest" yaml:"digest"`
	URLs    []string `json:"urls" yaml:"urls"`
}

// listing is what an index has for one chart, and the names of all its charts.
type listing struct {
	entries []indexEntry
	charts  []string
}

// list returns a chart's entries, and the version of each.
func (i index) list(chart string) (entries []indexEntry, versions []string, err error) {
	file, err := os.Open(string(i))
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	found, err := readListing(file, chart)
	if err != nil {
		return nil, nil, advise("check that source is the URL of a Helm repository", "its index.yaml cannot be read: %w", err)
	}
	if len(found.entries) == 0 {
		return nil, nil, advise(problem.Suggest(chart, found.charts), "the repository has no chart named %q", chart)
	}
	for _, entry := range found.entries {
		versions = append(versions, entry.Version)
	}
	return found.entries, versions, nil
}

func (i index) find(chart, version string) (indexEntry, error) {
	entries, versions, err := i.list(chart)
	if err != nil {
		return indexEntry{}, err
	}
	n, err := chooseVersion(version, versions)
	if err != nil {
		return indexEntry{}, err
	}
	return entries[n], nil
}

func readListing(file io.ReadSeeker, chart string) (listing, error) {
	for _, scan := range []func(io.Reader, string) (listing, error){scanJSON, scanYAML} {
		if found, err := scan(file, chart); err == nil {
			return found, nil
		}
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return listing{}, err
		}
	}
	// Flow style, anchors and the like are left to the parser.
	var whole struct {
		Entries map[string][]indexEntry `yaml:"entries"`
	}
	if err := yaml.NewDecoder(file).Decode(&whole); err != nil || whole.Entries == nil {
		return listing{}, errors.New("it is not a YAML map with entries")
	}
	found := listing{entries: whole.Entries[chart]}
	for name := range whole.Entries {
		found.charts = append(found.charts, name)
	}
	return found, nil
}

var errUnusualLayout = errors.New("unusual layout")

func scanJSON(file io.Reader, chart string) (found listing, err error) {
	decoder := json.NewDecoder(file)
	each := func(opening json.Delim, visit func() error) error {
		if token, err := decoder.Token(); err != nil || token != opening {
			return errUnusualLayout
		}
		for decoder.More() {
			if err := visit(); err != nil {
				return err
			}
		}
		_, err := decoder.Token()
		return err
	}
	err = each('{', func() error {
		if key, _ := decoder.Token(); key != "entries" {
			return decoder.Decode(new(json.RawMessage))
		}
		return each('{', func() error {
			key, _ := decoder.Token() // a fault shows again at the next token
			found.charts = append(found.charts, fmt.Sprint(key))
			return each('[', func() error {
				var entry indexEntry
				err := decoder.Decode(&entry)
				if key == chart {
					found.entries = append(found.entries, entry)
				}
				return err
			})
		})
	})
	if err == nil && len(found.charts) == 0 {
		err = errUnusualLayout
	}
	return found, err
}

// scanYAML reads the block style that Helm and other repository servers write.
func scanYAML(file io.Reader, chart string) (listing, error) {
	const longestLine = 16 << 20
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 64<<10), longestLine)
	scanner := yamlScanner{chart: chart}
	for lines.Scan() {
		if err := scanner.take(lines.Bytes()); err != nil {
			return listing{}, err
		}
	}
	if err := errors.Join(lines.Err(), scanner.flush()); err != nil {
		return listing{}, err
	}
	if len(scanner.charts) == 0 {
		return listing{}, errUnusualLayout
	}
	return scanner.listing, nil
}

type yamlScanner struct {
	listing
	chart string

	inEntries, inChart, inWantedField bool
	// The columns of chart names, of the wanted chart's dashes and of its entries' keys.
	nameColumn, dashColumn, keyColumn int
	entry                             []byte // the wanted fields of the entry being read
}

func (s *yamlScanner) take(line []byte) error {
	text := bytes.TrimLeft(line, " ")
	column := len(line) - len(text)
	isItem := bytes.HasPrefix(text, []byte("- "))
	switch {
	case len(text) == 0 || text[0] == '#':
	case column == 0:
		s.inEntries, s.inChart = string(bytes.TrimSpace(text)) == "entries:", false
	case !s.inEntries:
	case s.nameColumn == 0 || (column == s.nameColumn && !isItem):
		name, isKey := bytes.CutSuffix(bytes.TrimSuffix(bytes.TrimSpace(text), []byte(" []")), []byte(":"))
		if !isKey {
			return errUnusualLayout
		}
		s.charts = append(s.charts, string(bytes.Trim(name, `"'`)))
		s.nameColumn, s.dashColumn, s.inChart = column, 0, s.charts[len(s.charts)-1] == s.chart
	case !s.inChart:
	case isItem && (s.dashColumn == 0 || column == s.dashColumn):
		key := bytes.TrimLeft(text[1:], " ")
		s.dashColumn, s.keyColumn = column, len(line)-len(key)
		if err := s.flush(); err != nil {
			return err
		}
		return s.takeField(key)
	case s.dashColumn == 0 || column < s.keyColumn:
		return errUnusualLayout
	case column == s.keyColumn && !isItem:
		return s.takeField(text)
	case s.inWantedField:
		s.entry = append(append(s.entry, line[s.keyColumn:]...), '\n')
	}
	return nil
}

func (s *yamlScanner) takeField(text []byte) error {
	if len(text) == 0 || bytes.IndexByte([]byte("{[&*<?!"), text[0]) >= 0 {
		return errUnusualLayout
	}
	key, _, _ := bytes.Cut(text, []byte(":"))
	switch string(bytes.Trim(key, `"' `)) {
	case "version", "digest", "urls":
		s.entry, s.inWantedField = append(append(s.entry, text...), '\n'), true
	default:
		s.inWantedField = false
	}
	return nil
}

func (s *yamlScanner) flush() error {
	if len(s.entry) == 0 {
		return nil
	}
	var entry indexEntry
	err := yaml.Unmarshal(s.entry, &entry)
	s.entries, s.entry = append(s.entries, entry), s.entry[:0]
	return err
}
