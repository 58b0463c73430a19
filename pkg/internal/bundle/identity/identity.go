// Package identity finds what a rerun changes that a forgotten flag would: who
// a bundle is to its tool, where its Pods may run, and whence they pull. It reads
// that from the bundles' own files, so it needs no record, and knows those of any release.
package identity

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/config/scheduling"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// change is something that had one value and now has another.
type change struct {
	// what is worded for a message, and flag is the one that says it.
	what, flag, old, now string
	isDropped            bool
}

// comparison gathers changes, each with the components that it concerns.
type comparison struct {
	// clusters are by their folder.
	clusters map[string]*plan.Cluster
	flags    scheduling.Flags

	changes  []change
	subjects map[change][]string
}

func (c *comparison) add(found change, subject string) {
	if found.old == found.now {
		return
	}
	if _, known := c.subjects[found]; !known {
		c.changes, c.subjects[found] = append(c.changes, found), nil
	}
	if subject != "" && !slices.Contains(c.subjects[found], subject) {
		c.subjects[found] = append(c.subjects[found], subject)
	}
}

// Changes returns a warning for each way in which files differ so from the bundle in existing.
func Changes(existing fs.FS, files filetree.Tree, asked *plan.Plan, flags scheduling.Flags, deployer deploy.Deployer) []string {
	text, _ := fs.ReadFile(existing, record.ChecksumsFile) // a new folder has none
	sums, _ := record.ParseChecksums(text)                 // the writer reports a damaged one
	if len(sums) == 0 {
		return nil
	}
	// A folder keeps its name when its number changes.
	number := regexp.MustCompile(`^((?:clusters/[^/]+/)?)\d+-([^/]+)/`)
	earlier := map[string]string{}
	var changed []string
	for name := range sums {
		if !slices.Contains(sums[name], files[name].Sum) {
			earlier[number.ReplaceAllString(name, "$1$2/")] = name
		}
	}
	for name, file := range files {
		if !slices.Contains(sums[name], file.Sum) {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	c := comparison{clusters: map[string]*plan.Cluster{}, flags: flags, subjects: map[change][]string{}}
	for _, cluster := range asked.Clusters {
		c.clusters[cluster.Dir] = cluster
	}
	for _, name := range changed {
		old, err := fs.ReadFile(existing, earlier[number.ReplaceAllString(name, "$1$2/")])
		if err != nil || bytes.Equal(old, files[name].Data) {
			continue
		}
		if identifier, ok := deployer.(deploy.Identifier); ok {
			c.compareIdentities(path.Dir(name), identifier.Identify(name, old), identifier.Identify(name, files[name].Data))
		}
		if parts := number.FindStringSubmatch(name); parts != nil {
			c.compareInFolder(path.Clean(parts[1]), parts[2], name[len(parts[0]):], old, files[name].Data)
		} else {
			c.compareAtTop(name, old, files[name].Data)
		}
	}
	return c.warnings()
}

func (c *comparison) compareAtTop(name string, old, now []byte) {
	switch {
	case path.Base(name) == record.ProvenanceFile:
		c.compare("the deployer", "deployer", deployerOf(old), deployerOf(now), "")
		c.compareMirrors(path.Dir(name), old)
	case name == application.RootFile:
		c.compareRoots(fromYAML(old), fromYAML(now))
	}
}

// compareIdentities takes what the deployer makes of a file in the folder dir.
func (c *comparison) compareIdentities(dir string, old, now deploy.Identity) {
	for i, setting := range now.Settings {
		c.compare(setting.What, setting.Flag, old.Settings[i].Value, setting.Value, "")
	}
	c.compareHomes(app{repo: old.Repo, path: old.Path}, app{repo: now.Repo, path: now.Path})
	before := map[string]app{}
	for _, document := range old.Applications {
		child := fromYAML(document)
		before[child.folderName()] = child
	}
	for _, document := range now.Applications {
		child := fromYAML(document)
		c.compareChildren(dir, before[child.folderName()], child)
	}
}

func (c *comparison) compareInFolder(dir, folder, name string, old, now []byte) {
	switch {
	case name == application.ChildFile:
		c.compareChildren(dir, fromYAML(old), fromYAML(now))
	case name == localformat.ValuesFile, path.Dir(name) == "templates" && isWrapped(now):
		c.compareScheduling(subject(dir, folder), old, now, c.scheduledIn(dir, folder))
	}
}

func subject(dir, folder string) string {
	if dir == "." {
		return folder
	}
	return folder + " of " + path.Base(dir)
}

func (c *comparison) warnings() []string {
	const mostNamed = 3
	var warnings []string
	for _, found := range c.changes {
		subjects, of := c.subjects[found], ""
		if len(subjects) > mostNamed {
			subjects = append(subjects[:mostNamed:mostNamed], fmt.Sprintf("%d more", len(subjects)-mostNamed))
		}
		if len(subjects) > 0 {
			of = " for " + strings.Join(subjects, ", ")
		}
		if found.isDropped {
			warnings = append(warnings, fmt.Sprintf("this run drops scheduling%s: %s was %s, and is now %s; is a flag missing?", of, found.what, found.old, found.now))
		} else {
			warnings = append(warnings, fmt.Sprintf("this run changes %s from %s to %s%s (--%s)", found.what, found.old, found.now, of, found.flag))
		}
	}
	return warnings
}
