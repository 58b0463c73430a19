package checkout

import (
	"bytes"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// discovery is how a config management plugin takes the folder of a source that names no tool.
type discovery struct {
	file string
	// matches is nil if a command decides, since none is run.
	matches func(relative string) bool
	// isDeep is true if it can match below the folder's own entries.
	isDeep bool
}

// setup is what a repository says of its Argo CD's helpers, be it in a ConfigMap or in the values of Argo CD's chart.
// It is read from the files as they lie, since that chart is often out of reach.
type setup struct {
	discoveries []discovery
	// newGlobs has each value that the setting for the new globbing is given.
	newGlobs []string
	// namespaces are the patterns in application.namespaces.
	namespaces []string
}

var (
	// mayHoldSetup finds the paths at which people keep it. To read every file would cost more than most checks.
	mayHoldSetup = regexp.MustCompile(`(?i)argo|plugin|cmp|avp|params`)
	// setsNewGlobs finds the value of the parameter, or of the controller's variable, outside comments.
	setsNewGlobs   = regexp.MustCompile(`(?m)^[^#\n]*(?:new\.git\.file\.globbing["']?|NEW_GIT_FILE_GLOBBING["']?,?\s+value):\s*["']?(true|false)`)
	setsNamespaces = regexp.MustCompile(`(?m)^[^#\n]*\bapplication\.namespaces["']?: *(?:[>|]-?\s*)?([^#\n]*)`)
)

func (c *Checkout) readSetup() (found setup) {
	names, _ := c.List(c.Top()) // what cannot be listed shows nothing
	for _, name := range names {
		if !declared.IsManifest(name) || !mayHoldSetup.MatchString(name) || IsSpecimen(strings.Replace(name, "/templates/", "/", 1)) {
			continue
		}
		data, _ := yamldoc.ReadFile(c.FS, name)
		text := yamldoc.Normalize(data)
		for _, d := range discoveriesIn(text) {
			d.file = name
			found.discoveries = append(found.discoveries, d)
		}
		if bytes.Contains(text, []byte("globbing")) || bytes.Contains(text, []byte("GLOBBING")) {
			for _, match := range setsNewGlobs.FindAllSubmatch(text, -1) {
				found.newGlobs = append(found.newGlobs, string(match[1]))
			}
		}
		if bytes.Contains(text, []byte("application.namespaces")) {
			for _, match := range setsNamespaces.FindAllSubmatch(text, -1) {
				found.namespaces = append(found.namespaces, application.Namespaces(string(match[1]))...)
			}
		}
	}
	return found
}

// ApplicationNamespaces returns the patterns that any file gives Argo CD's setting application.namespaces.
func (c *Checkout) ApplicationNamespaces() []string { return c.setup().namespaces }

// HasNewGlobs reports whether the repository tells the ApplicationSet controller that * in a pattern for files does not cross /.
// Where its files disagree the answer is no, by which more Applications are checked.
func (c *Checkout) HasNewGlobs() bool {
	return slices.Contains(c.setup().newGlobs, "true") && !slices.Contains(c.setup().newGlobs, "false")
}

func discoveriesIn(text []byte) (found []discovery) {
	if !bytes.Contains(text, []byte("discover")) || !bytes.Contains(text, []byte("generate")) {
		return nil
	}
	documents, _ := yamldoc.Parse("", text, yamldoc.Lenient) // a template shows no plugin
	for _, document := range documents {
		yamldoc.Visit(document.Root, func(node *yaml.Node) {
			if node.Kind == yaml.ScalarNode && node != document.Root {
				found = append(found, discoveriesIn([]byte(node.Value))...)
			} else if yamldoc.Lookup(node, "generate") == nil {
				return
			} else if pattern := yamldoc.Scalar(node, "discover", "fileName"); pattern != "" {
				found = append(found, discoveryBy(strings.ReplaceAll(pattern, "**", "*")))
			} else if pattern := yamldoc.Scalar(node, "discover", "find", "glob"); pattern != "" {
				found = append(found, discoveryBy(pattern))
			} else if yamldoc.Lookup(node, "discover", "find", "command") != nil {
				found = append(found, discovery{})
			}
		})
	}
	return found
}

// discoveryBy reads a glob in which **/ stands for any number of folders, or for none.
func discoveryBy(pattern string) discovery {
	pattern = path.Clean(pattern)
	return discovery{matches: func(relative string) bool { return doublestar.MatchUnvalidated(pattern, relative) }, isDeep: strings.Contains(pattern, "/")}
}

// DiscoversByCommand reports whether the checkout defines a plugin that may take any source which names no tool.
func (c *Checkout) DiscoversByCommand() bool {
	return slices.ContainsFunc(c.setup().discoveries, func(d discovery) bool { return d.matches == nil })
}

// PluginFor returns the file of the checkout that defines a plugin which is known to take a folder, or "".
func (c *Checkout) PluginFor(at Folder) string {
	for _, d := range c.setup().discoveries {
		if folder, err := fs.Sub(at.FS, at.Dir); err == nil && d.matches != nil && d.takes(folder) {
			return d.file
		}
	}
	return ""
}

func (d discovery) takes(folder fs.FS) (isMatch bool) {
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		} else if isMatch = d.matches(name); isMatch {
			return fs.SkipAll
		} else if entry.IsDir() && !d.isDeep {
			return fs.SkipDir
		}
		return nil
	})
	return isMatch
}
