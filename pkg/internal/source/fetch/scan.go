package fetch

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"
)

// errUnusualLayout, like any error of a scan, leaves the verdict to decodeIndex.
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
	top := map[string]json.RawMessage{}
	err = each('{', func() error {
		if key, _ := decoder.Token(); key != "entries" {
			var value json.RawMessage
			err := decoder.Decode(&value)
			top[fmt.Sprint(key)] = value
			return err
		}
		return each('{', func() error {
			key, _ := decoder.Token() // a fault shows again at the next token
			found.charts = append(found.charts, fmt.Sprint(key))
			return each('[', func() error {
				var entry helmEntry
				err := decoder.Decode(&entry)
				if key == chart {
					found.add(entry.read())
				}
				return err
			})
		})
	})
	if _, end := decoder.Token(); err != nil || !errors.Is(end, io.EOF) || len(found.charts) == 0 {
		return listing{}, errUnusualLayout
	}
	text, err := json.Marshal(top)
	if err == nil {
		_, err = decodeIndex(text, chart)
	}
	return found, err
}

// scanYAML reads the block style that Helm and other repository servers write.
func scanYAML(file io.Reader, chart string) (listing, error) {
	const longestLine = 16 << 20
	lines := bufio.NewScanner(file)
	lines.Buffer(make([]byte, 64<<10), longestLine)
	scanner := yamlScanner{chart: chart, faults: map[string]error{}}
	for lines.Scan() {
		if err := scanner.take(bytes.TrimRight(lines.Bytes(), " ")); err != nil {
			return listing{}, err
		}
	}
	if errors.Join(lines.Err(), scanner.flush()) != nil || len(scanner.charts) == 0 {
		return listing{}, errUnusualLayout
	}
	_, err := decodeIndex(scanner.top, chart)
	return scanner.listing, err
}

// yamlScanner decodes only one entry of each shape. An entry's shape is its text
// without the values that cannot sway Helm, so thousands of entries share a few.
type yamlScanner struct {
	listing
	chart string
	// top is the index without its entries.
	top []byte
	// faults has, for each shape that was decoded, why Helm skips it, or nil.
	faults map[string]error

	inEntries, inChart, inWantedField bool
	// The columns of chart names, of a chart's dashes and of its entries' keys. Lines beyond textColumn continue a text.
	nameColumn, dashColumn, keyColumn, textColumn int
	// The entry being read, its shape, and its fields that an indexEntry has.
	entry, shape, wanted []byte
	// version is that entry's, unless it takes a parser to read.
	version string
}

func appendLine(text, line []byte) []byte { return append(append(text, line...), '\n') }

func (s *yamlScanner) take(line []byte) (err error) {
	text := bytes.TrimLeft(line, " ")
	column := len(line) - len(text)
	isItem := bytes.HasPrefix(text, []byte("- "))
	switch {
	case len(text) == 0 || (text[0] == '#' && column <= s.textColumn):
	case column == 0 || !s.inEntries:
		s.inEntries, s.top = string(line) == "entries:", appendLine(s.top, line)
	case s.nameColumn == 0 || (column == s.nameColumn && !isItem):
		key, isKey := bytes.CutSuffix(bytes.TrimSuffix(text, []byte(" []")), []byte(":"))
		name := string(bytes.Trim(key, `"'`))
		if !isKey || slices.Contains(s.charts, name) {
			return errUnusualLayout
		}
		err = s.flush()
		s.charts, s.nameColumn, s.dashColumn, s.inChart = append(s.charts, name), column, 0, name == s.chart
	case isItem && (s.dashColumn == 0 || column == s.dashColumn):
		s.dashColumn, s.keyColumn, s.textColumn = column, len(line)-len(bytes.TrimLeft(text[1:], " ")), math.MaxInt
		err = errors.Join(s.flush(), s.takeOfEntry(line, column, true))
	case s.dashColumn == 0 || column < s.keyColumn:
		err = errUnusualLayout
	default:
		err = s.takeOfEntry(line, column, column == s.keyColumn && !isItem)
	}
	return err
}

func (s *yamlScanner) takeOfEntry(line []byte, column int, startsField bool) error {
	if startsField {
		key, _, _ := bytes.Cut(line[s.keyColumn:], []byte(":"))
		if len(key) == 0 || bytes.IndexByte([]byte("{[&*<?!"), key[0]) >= 0 {
			return errUnusualLayout
		}
		s.inWantedField = s.inChart && slices.Contains([]string{"version", "digest", "urls"}, string(bytes.Trim(key, `"' `)))
	}
	if s.entry = appendLine(s.entry, line); s.inWantedField {
		s.wanted = appendLine(s.wanted, line[s.keyColumn:])
	}
	if column > s.textColumn {
		return nil
	}
	text := bytes.TrimLeft(line, "- ")
	key, value, isField := bytes.Cut(text, []byte(": "))
	if isField {
		column = len(line) - len(text)
	} else if !bytes.HasSuffix(text, []byte(":")) {
		key, value = nil, text
	}
	if s.textColumn = math.MaxInt; cannotSway(bytes.Trim(key, `"' `), value, startsField) {
		s.textColumn, line = column, line[:len(line)-len(value)]
		if startsField && string(key) == "version" {
			s.version = string(bytes.Trim(value, `"'`))
		}
	}
	s.shape = appendLine(s.shape, line)
	return nil
}

// cannotSway reports whether a value is sound text, in whose place Helm would take any other such.
func cannotSway(key, value []byte, isOfEntry bool) bool {
	switch unquoted := bytes.Trim(value, `"'`); {
	case len(value) == 0, slices.Contains([]string{"name", "type", "alias"}, string(key)):
		return false
	case isOfEntry && string(key) == "created":
		return new(time.Time).UnmarshalText(unquoted) == nil
	case isOfEntry && string(key) == "version":
		_, err := semver.StrictNewVersion(string(bytes.TrimPrefix(unquoted, []byte("v"))))
		return err == nil
	case bytes.IndexByte([]byte(`"'|>`), value[0]) >= 0:
		return true
	case bytes.Contains(value, []byte(": ")):
		return false
	case unicode.IsDigit(rune(value[0])):
		_, err := strconv.ParseFloat(string(value), 64)
		return err != nil
	}
	return unicode.IsLetter(rune(value[0])) && len(value) > len("false")
}

// flush ends an entry.
func (s *yamlScanner) flush() (err error) {
	if len(s.entry) == 0 {
		return nil
	}
	fault, isKnown := s.faults[string(s.shape)]
	if !isKnown {
		var one []*helmEntry
		if yaml.UnmarshalStrict(s.entry, &one) != nil || len(one) != 1 {
			return errUnusualLayout
		}
		_, fault = one[0].read()
		s.faults[string(s.shape)] = fault
	}
	if s.inChart {
		entry := indexEntry{Version: s.version, unread: slices.Clone(s.wanted)}
		if s.version == "" {
			entry, err = entry.whole()
		}
		s.add(entry, fault)
	}
	s.entry, s.shape, s.wanted, s.version = s.entry[:0], s.shape[:0], s.wanted[:0], ""
	return err
}
