// Package helmchart reads Helm charts into memory and renders them as Argo CD
// has Helm do.
package helmchart

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"helm.sh/helm/v3/pkg/ignore"

	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

// The limits on a chart. The first two are Helm's own.
const (
	MaxSize     = 100 << 20
	maxFileSize = 5 << 20
	maxFiles    = 20_000
)

// MetadataFile is the file that makes a folder a chart.
const MetadataFile = "Chart.yaml"

var errNoMetadata = errors.New("it has no " + MetadataFile)

// collector gathers a chart's files within the limits.
type collector struct {
	files         filetree.Tree
	size, entries int64
}

// admit counts an entry before it is read.
func (c *collector) admit(name string, size int64) error {
	c.size, c.entries = c.size+size, c.entries+1
	switch {
	case size > maxFileSize:
		return fmt.Errorf("its file %q is larger than the limit of %d MiB", name, maxFileSize>>20)
	case c.size > MaxSize:
		return fmt.Errorf("it unpacks to more than the limit of %d MiB", MaxSize>>20)
	case c.entries > maxFiles:
		return fmt.Errorf("it has more than the limit of %d files", maxFiles)
	case strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == '\\' }) || filetree.IsGitDir(name):
		return fmt.Errorf("its file %q has a name that Git cannot safely hold", name)
	}
	return nil
}

func (c *collector) finish() (filetree.Tree, error) {
	if !c.files.Has(MetadataFile) {
		return nil, errNoMetadata
	}
	for name := range c.files {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if c.files.Has(dir) {
				return nil, fmt.Errorf("%q is both a file and a folder in it", dir)
			}
		}
	}
	return c.files, nil
}

// Unpack returns the files of a chart archive, without its top folder. It
// refuses links and entries that leave that folder.
func Unpack(archive []byte) (filetree.Tree, error) { return unpack(archive, false) }

// UnpackToRender is Unpack for a chart that is not to be committed. It passes over a .git folder that was packaged by mistake.
func UnpackToRender(archive []byte) (filetree.Tree, error) { return unpack(archive, true) }

func unpack(archive []byte, skipsGit bool) (filetree.Tree, error) {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return nil, fmt.Errorf("it is not a gzip archive: %w", err)
	}
	const headerRoom = 32 << 20
	limited := io.LimitReader(unzipped, MaxSize+headerRoom)
	entries, chart := tar.NewReader(limited), collector{files: filetree.Tree{}}
	for {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("it is damaged: %w", err)
		}
		if skipsGit && strings.Contains(header.Name, "/.git/") {
			continue
		}
		if err := chart.addEntry(header, entries); err != nil {
			return nil, err
		}
	}
	// The checksum comes after the last entry.
	if _, err := io.Copy(io.Discard, limited); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	return chart.finish()
}

func (c *collector) addEntry(header *tar.Header, content io.Reader) error {
	if header.Typeflag == tar.TypeXGlobalHeader {
		return nil
	}
	full := strings.TrimPrefix(strings.ReplaceAll(header.Name, `\`, "/"), "./")
	_, name, inFolder := strings.Cut(path.Clean(full), "/")
	if path.IsAbs(full) || strings.Contains("/"+full+"/", "/../") || (len(name) > 1 && name[1] == ':') {
		return fmt.Errorf("its entry %q leaves the chart's folder", header.Name)
	}
	if err := c.admit(name, header.Size); err != nil {
		return err
	}
	switch {
	case header.Typeflag == tar.TypeDir:
		return nil
	case header.Typeflag != tar.TypeReg:
		return fmt.Errorf("its entry %q is a link or a device, not a file", header.Name)
	case !inFolder:
		return fmt.Errorf("its entry %q lies outside the chart's folder", header.Name)
	}
	data := make([]byte, header.Size)
	if _, err := io.ReadFull(content, data); err != nil {
		return fmt.Errorf("it is damaged: %w", err)
	}
	if c.files.Has(name) && !bytes.Equal(c.files[name].Data, data) {
		return fmt.Errorf("it holds two different files named %q", name)
	}
	c.files.Add(name, data)
	return nil
}

// ReadFolder returns the files that Helm would load from a chart's folder: it
// heeds .helmignore and follows the links that fsys allows.
func ReadFolder(fsys fs.FS, dir string) (filetree.Tree, error) {
	rules := ignore.Empty()
	if text, err := fs.ReadFile(fsys, path.Join(dir, ignore.HelmIgnore)); err == nil {
		if rules, err = ignore.Parse(bytes.NewReader(text)); err != nil {
			return nil, fmt.Errorf("its %s is not valid: %w", ignore.HelmIgnore, err)
		}
	}
	rules.AddDefaults()
	if _, err := fs.Stat(fsys, path.Join(dir, MetadataFile)); err != nil {
		return nil, errNoMetadata
	}
	chart := collector{files: filetree.Tree{}}
	if err := chart.addFolder(fsys, dir, ".", rules); err != nil {
		return nil, err
	}
	return chart.finish()
}

// Unusable words an error of ReadFolder as a problem with the folder of this name.
func Unusable(name string, err error) error {
	remedy := "mend that, or take the file out of the chart"
	if errors.Is(err, errNoMetadata) {
		remedy = "check the path; for a kustomization, set type: Kustomize"
	}
	return problem.New(problem.Position{}, fmt.Sprintf("%s is not a usable chart: %v", name, err), remedy)
}

func (c *collector) addFolder(fsys fs.FS, top, dir string, rules *ignore.Rules) error {
	entries, err := fs.ReadDir(fsys, path.Join(top, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		info, err := entry.Info()
		if entry.Type() == fs.ModeSymlink {
			info, err = fs.Stat(fsys, path.Join(top, name))
		}
		switch {
		case err != nil && entry.Type() == fs.ModeSymlink:
			return fmt.Errorf("its link %q leads nowhere, or out of the folder that may be read", name)
		case err != nil:
			return err
		case entry.Name() == ".git" || rules.Ignore(name, info):
		case info.IsDir():
			// A chart at the top of a repository may have its own bundle below it.
			if !isBundle(fsys, path.Join(top, name)) {
				err = errors.Join(c.admit(name, 0), c.addFolder(fsys, top, name, rules))
			}
		case !info.Mode().IsRegular():
			err = fmt.Errorf("its entry %q is not a file", name)
		default:
			err = c.addFile(fsys, top, name, info.Size())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) addFile(fsys fs.FS, top, name string, size int64) error {
	if err := c.admit(name, size); err != nil {
		return err
	}
	data, err := fs.ReadFile(fsys, path.Join(top, name))
	c.files.Add(name, data)
	return err
}

func isBundle(fsys fs.FS, dir string) bool {
	text, _ := fs.ReadFile(fsys, path.Join(dir, "provenance.yaml")) // most folders have none
	return bytes.Contains(text, []byte("kind: BundleProvenance"))
}
