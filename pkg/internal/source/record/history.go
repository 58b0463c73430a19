package record

import (
	"bytes"
	"context"
	"path"
	"regexp"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/aicr-bundler/aicr/pkg/internal/source/fetch"
	"github.com/aicr-bundler/aicr/pkg/internal/source/git"
)

// Records gives take each provenance.yaml that a bundle or a site has had, the newest first, with its path from the top of that.
type Records func(ctx context.Context, take func(name string, text []byte)) error

// InGit returns the records that were committed in dir, and for a site in the folders in clustersDir there.
func InGit(dir, clustersDir string) Records {
	return func(ctx context.Context, take func(string, []byte)) error {
		top, within, isInGit := git.Locate(dir)
		if !isInGit {
			return nil
		}
		literal := regexp.MustCompile(`[*?\[\\]`).ReplaceAllString(within, `\$0`)
		for version := range (git.Repository{Dir: top}).Versions(ctx,
			":(glob)"+path.Join(literal, ProvenanceFile), ":(glob)"+path.Join(literal, clustersDir, "*", ProvenanceFile)) {
			take(strings.TrimPrefix(version.Path, within+"/"), version.Data)
		}
		return ctx.Err()
	}
}

// History is the pins that a bundle or a site has had. It reads its records only when it is first asked.
type History struct {
	Records Records

	once sync.Once
	err  error
	sums map[pinnedIn]string
}

// pinnedIn is a reference in the folder of a cluster, or with no folder in any.
type pinnedIn struct {
	fetch.Reference
	folder string
}

// Of looks up what the cluster in a folder last had for a reference. If it never had that, another cluster's
// pin counts: it may be this one under an earlier name, or the canary on which the version was tried.
func (h *History) Of(clusterDir string) fetch.History {
	return func(ctx context.Context, ref fetch.Reference) (string, error) {
		h.once.Do(func() { h.err = h.read(ctx) })
		if sum, found := h.sums[pinnedIn{ref, path.Clean(clusterDir)}]; found {
			return sum, h.err
		}
		return h.sums[pinnedIn{Reference: ref}], h.err
	}
}

func (h *History) read(ctx context.Context) error {
	h.sums = map[pinnedIn]string{}
	parsed := map[string][]fetch.Pin{}
	return h.Records(ctx, func(name string, text []byte) {
		// Most records differ only in their inputs, which come before the pins.
		text = text[max(0, bytes.Index(text, []byte("\npins:"))):]
		pins, isParsed := parsed[string(text)]
		if !isParsed {
			var read provenance
			_ = yaml.Unmarshal(text, &read) // a record that was committed damaged pins nothing
			pins, parsed[string(text)] = read.Pins, read.Pins
		}
		for _, pin := range pins {
			for _, key := range []pinnedIn{{pin.Reference, path.Dir(name)}, {Reference: pin.Reference}} {
				if h.sums[key] == "" {
					h.sums[key] = pin.SHA256
				}
			}
		}
	})
}
