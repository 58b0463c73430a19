// Package fetch gets charts from Helm repositories and OCI registries, and
// trees from Git, through a content-addressed cache and against pins.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/parallel"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
)

// Options say how sources are reached.
type Options struct {
	// Offline forbids every request.
	Offline bool
	// PlainHTTP speaks HTTP instead of HTTPS to OCI registries.
	PlainHTTP bool
	// CAFile holds certificates to trust beside the system's.
	CAFile string
	// Mirrors are FROM=TO pairs that redirect sources.
	Mirrors []string
	// Progress, if set, is told of downloads.
	Progress io.Writer
}

// Client fetches each thing once. It is safe for concurrent use.
type Client struct {
	options  Options
	mirrors  address.Mirrors
	cache    cache
	progress *progress
	// firstPause and patience are the first backoff and how long a server may stay silent.
	firstPause, patience time.Duration
	slots                chan struct{}

	settings   func() (*settings, error)
	cleanUp    []func()
	kinds      sync.Map
	mutex      sync.Mutex
	stored     parallel.Memo[Reference, blob]
	downloads  parallel.Memo[Reference, blob]
	cached     parallel.Memo[[2]string, blob]
	charts     parallel.Memo[string, filetree.Tree]
	checkouts  parallel.Memo[string, checkout]
	indexes    parallel.Memo[string, index]
	transports parallel.Memo[tlsFiles, *transport]
	artifacts  parallel.Memo[oci.Location, oci.Artifact]
	// behindIndex is the set for IsBehindIndex.
	behindIndex sync.Map
}

// Reference names a chart in a repository or registry or, without a Chart, a
// revision of a Git repository. Source is as the recipe has it, before mirrors.
type Reference struct {
	Source  string `yaml:"source"`
	Chart   string `yaml:"chart,omitempty"`
	Version string `yaml:"version"`
}

func (r Reference) String() string {
	if r.Chart == "" {
		return strings.TrimSuffix(address.Redact(r.Source)+" at "+r.Version, " at ")
	}
	return r.Chart + " " + r.Version
}

// blob is an archive and its SHA-256.
type blob = filetree.File

// Check returns the options' problems.
func Check(options Options) error {
	_, err := address.ParseMirrors(options.Mirrors)
	var problems problem.List
	problems.Collect(err)
	if options.CAFile != "" {
		if _, err := (tlsFiles{}).config(options.CAFile); err != nil {
			problems.Add(problem.Flag("ca-file"), err.Error(), "name a file of PEM certificates")
		}
	}
	return problems.Err()
}

// New returns a client, which the caller must close. It works without the options that Check refuses.
func New(options Options) *Client {
	mirrors, _ := address.ParseMirrors(options.Mirrors)
	return &Client{
		options: options, mirrors: mirrors, cache: openCache(), progress: newProgress(options.Progress),
		firstPause: 250 * time.Millisecond, patience: helmsPatience, slots: make(chan struct{}, parallel.Downloads),
		settings: sync.OnceValues(loadSettings),
	}
}

// Mirror returns where source is really fetched from.
func (c *Client) Mirror(source string) string { return c.mirrors.Apply(source) }

// Close removes the client's temporary files. Checkouts end with it.
func (c *Client) Close() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, step := range slices.Backward(c.cleanUp) {
		step()
	}
}

func (c *Client) onClose(step func()) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.cleanUp = append(c.cleanUp, step)
}

func (c *Client) tempDir() (string, error) {
	dir, err := os.MkdirTemp("", "aicr-")
	if err == nil {
		c.onClose(func() { _ = os.RemoveAll(dir) }) // the system clears what is left
	}
	return dir, err
}

// ErrOffline is in the error for something that --offline keeps out of reach.
var ErrOffline = errors.New("not in the cache, and --offline forbids fetching it")

// Error is a failure to get something from a source.
type Error struct {
	What, URL string
	Cause     error
	Remedy    string
}

func (e *Error) Error() string {
	return problem.Advise(fmt.Errorf("%s from %s: %w", e.What, address.Redact(e.URL), e.Cause), e.Remedy).Error()
}

func (e *Error) Unwrap() error { return e.Cause }

// advised is a cause that knows its remedy.
type advised struct {
	error
	remedy string
}

func (a advised) Unwrap() error { return a.error }

func advise(remedy, format string, args ...any) error {
	return advised{error: fmt.Errorf(format, args...), remedy: remedy}
}

func (c *Client) failure(ref Reference, cause error) error {
	failed := &Error{What: ref.String(), URL: c.Mirror(ref.Source), Cause: cause, Remedy: "check the address and the network (HTTPS_PROXY, NO_PROXY), then run again"}
	if ref.Version == "" && ref.Chart == "" {
		failed.What = "the content"
	} else if ref.Chart == "" {
		failed.What = "the revision " + ref.Version
	}
	if known, ok := errors.AsType[advised](cause); ok {
		failed.Remedy = known.remedy
	}
	return failed
}

// archive returns the bytes of ref: the pinned ones from the cache if they are
// there, else what the source has now, which must match the pin.
func (c *Client) archive(ctx context.Context, ref Reference, pins *Pins, download func(context.Context) (blob, error)) (blob, error) {
	pinned, err := pins.pinned(ref)
	isFormer := err == nil && pinned == ""
	if isFormer {
		pinned, err = pins.former(ctx, ref)
	}
	if err != nil {
		return blob{}, err
	}
	own := c.cacheFor(ref)
	for _, from := range slices.Compact([]cache{own, c.cache}) {
		sum := pinned
		if sum == "" && c.options.Offline {
			sum = from.lookUp(ref)
		}
		if found, err := c.fromCache(from, sum); err == nil {
			return found, nil
		}
	}
	if c.options.Offline {
		return blob{}, c.failure(ref, advised{ErrOffline, "run once without --offline, or copy a warm cache to " + c.cache.dir + " (AICR_CACHE_DIR)"})
	}
	fetched, err := c.downloads.Do(ref, func() (blob, error) {
		c.slots <- struct{}{}
		defer func() { <-c.slots }()
		finish := c.progress.start(ref.String())
		fetched, err := download(ctx)
		finish(len(fetched.Data), err == nil && !own.has(fetched.Sum))
		return fetched, err
	})
	// An index's digest guards only a first pin. A pin knows better, and without pins the question is what Helm gets.
	if _, differs := errors.AsType[mismatchError](err); differs && (pinned != "" || pins == nil || pins.isFresh) {
		if err = nil; pinned == "" {
			c.progress.say("warning: the archive of " + ref.String() + " does not match its digest in index.yaml; Helm takes it all the same")
		}
	}
	if err == nil && pinned != "" && fetched.Sum != pinned {
		if isFormer {
			return blob{}, unusable(fmt.Sprintf("%s has other bytes than when the bundle last had it\n  pinned: sha256:%s\n  found:  sha256:%s", ref, pinned, fetched.Sum),
				"restore that bundle, or use a cache or a mirror that has its bytes; --update-pins accepts the new ones")
		}
		err = advise("find out why a published version changed; --update-pins accepts the new bytes",
			"the bytes are not the pinned ones\n  pinned: sha256:%s\n  found:  sha256:%s", pinned, fetched.Sum)
	}
	if err != nil {
		return blob{}, c.failure(ref, err)
	}
	// Only now: bytes that a pin refuses must not be what --offline finds later.
	return c.stored.Do(ref, func() (blob, error) {
		if err := own.put(ref, fetched); err != nil {
			c.progress.say("not cached: " + err.Error())
		}
		return fetched, nil
	})
}

func (c *Client) fromCache(from cache, sum string) (blob, error) {
	return c.cached.Do([2]string{from.dir, sum}, func() (blob, error) { return from.get(sum) })
}
