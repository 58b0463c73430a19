// Package images lists the container images that a tree of Applications uses,
// and those that a bundle takes from a mirror.
package images

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/aicr-bundler/aicr/pkg/internal/config/quirks"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/image"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/manifest"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/model"
)

const needsOS = "its tag gets the nodes' operating system; pass --node-os, as in --node-os ubuntu24.04"

// Listing is the answer of aicr images, in its JSON form too.
type Listing struct {
	// Images are sorted by cluster and image.
	Images []Use    `json:"images"`
	Unread []Unread `json:"unread,omitempty"`

	// uses are the fields that name the images.
	uses []model.ImageUse
}

// Use is one image on one cluster.
type Use struct {
	Cluster      string   `json:"cluster"`
	Image        string   `json:"image"`
	Applications []string `json:"applications"`
}

// Unread is a field that names an image, but not all of it.
type Unread struct {
	Application string `json:"application"`
	Object      string `json:"object"`
	Field       string `json:"field"`
	// Text is as much of the image as there is.
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

func (u Unread) String() string {
	return fmt.Sprintf("%s: %s: the image %q at %s is not listed: %s", u.Application, u.Object, u.Text, u.Field, u.Reason)
}

// Find lists a tree's images. Without nodeOS, the operating systems are those that each bundle records.
func Find(tree *model.Tree, nodeOS []string) (Listing, error) {
	known, err := quirks.Load()
	if err := problem.Join(err, checkSystems(nodeOS)); err != nil {
		return Listing{}, err
	}
	listing, users := Listing{Images: []Use{}}, map[[2]string][]string{}
	var mutex sync.Mutex
	mentions := map[string][]image.Mention{}
	tree.EachObject(func(whole manifest.Object, uses []model.Use) {
		found := known.Images.Finder.In(whole)
		mutex.Lock()
		defer mutex.Unlock()
		mentions[uses[0].Object().Digest] = found
	})
	for _, unit := range tree.Units {
		for i, object := range unit.Objects {
			if !object.IsApplied() || unit.Scope != model.Wanted {
				continue
			}
			for _, mention := range mentions[object.Digest] {
				systems := nodeOS
				if mention.PerOS && len(systems) == 0 {
					systems = recordedSystems(tree.Checkout.FS, path.Dir(unit.File))
				}
				names, doubt := complete(mention, systems)
				if doubt != "" {
					listing.Unread = append(listing.Unread, Unread{Application: unit.Name, Object: unit.Identify(object).String(), Field: mention.Field, Text: mention.Image, Reason: doubt})
					listing.uses = append(listing.uses, model.ImageUse{Use: model.Use{Unit: unit, Index: i}, Field: mention.Field, Image: mention.Image, Doubt: doubt})
				}
				for _, name := range names {
					key := [2]string{unit.Cluster, name}
					users[key] = append(users[key], unit.Name)
					listing.uses = append(listing.uses, model.ImageUse{Use: model.Use{Unit: unit, Index: i}, Field: mention.Field, Image: name})
				}
			}
		}
	}
	for _, key := range slices.SortedFunc(maps.Keys(users), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		listing.Images = append(listing.Images, Use{Cluster: key[0], Image: key[1], Applications: slices.Compact(slices.Sorted(slices.Values(users[key])))})
	}
	return listing, nil
}

// complete returns the images that the cluster will pull for a mention, or why that is not known.
func complete(mention image.Mention, systems []string) (names []string, doubt string) {
	switch {
	case mention.Doubt != "":
		return nil, mention.Doubt
	case !mention.PerOS:
		return []string{mention.Image}, ""
	case len(systems) == 0:
		return nil, needsOS
	}
	for _, system := range systems {
		names = append(names, mention.Image+"-"+system)
	}
	return names, ""
}

// recordedSystems asks the nearest bundle at or above dir.
func recordedSystems(fsys fs.FS, dir string) []string {
	relocation, err := record.ReadRelocation(fsys, dir)
	if errors.Is(err, fs.ErrNotExist) && dir != path.Dir(dir) {
		return recordedSystems(fsys, path.Dir(dir))
	}
	return relocation.NodeOS
}

func checkSystems(systems []string) error {
	for _, system := range systems {
		if ref, ok := image.Parse("driver:1-" + system); !ok || system == "" || ref.Tag != "1-"+system {
			return problem.New(problem.Flag("node-os"), fmt.Sprintf("%q cannot be part of a tag", system), "write ID and VERSION_ID of the nodes' /etc/os-release as one word, like ubuntu24.04")
		}
	}
	return nil
}
