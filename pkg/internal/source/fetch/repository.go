package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
)

const maxIndexSize = 512 << 20

// mismatchError comes with an archive whose digest is not the index's. Helm does not compare
// the two, so a repository can serve for years with a digest that is stale.
type mismatchError struct{ listed, found string }

func (e mismatchError) Error() string {
	return fmt.Sprintf("the archive does not match the index\n  index: sha256:%s\n  found: sha256:%s", e.listed, e.found)
}

// download gets a chart from a Helm repository and checks it against the index.
func (c *Client) download(ctx context.Context, ref Reference, pins *Pins) (blob, error) {
	base, listing, err := c.indexOf(ctx, ref.Source)
	if err != nil {
		return blob{}, err
	}
	entry, err := listing.find(ref.Chart, ref.Version)
	if err != nil {
		return blob{}, err
	}
	want := strings.ToLower(strings.TrimPrefix(entry.Digest, "sha256:"))
	// The index's word saves a download, unless there is a reason to doubt it.
	if last := c.cache.lookUp(ref); (last == "" || last == want) && !pins.doubt(ref, want) {
		if archive, err := c.fromCache(c.cache, want); err == nil {
			return archive, nil
		}
	}
	archive, err := c.downloadEntry(ctx, base, entry)
	if err == nil && want != "" && archive.Sum != want {
		err = advised{mismatchError{listed: want, found: archive.Sum},
			"ask the repository's owner whether the index is stale or the archive was tampered with; --update-pins accepts the archive"}
	}
	return archive, err
}

// indexOf returns a Helm repository's URL, after mirrors, and its index, which is downloaded once.
func (c *Client) indexOf(ctx context.Context, source string) (*url.URL, index, error) {
	base, err := url.Parse(c.Mirror(source))
	if err != nil {
		return nil, "", address.Cause(err)
	}
	base = base.JoinPath("/")
	listing, err := c.indexes.Do(base.String(), func() (index, error) { return c.downloadIndex(ctx, base) })
	if err != nil {
		return nil, "", fmt.Errorf("reading index.yaml: %w", err)
	}
	return base, listing, nil
}

func (c *Client) downloadEntry(ctx context.Context, base *url.URL, entry indexEntry) (blob, error) {
	if len(entry.URLs) == 0 {
		return blob{}, advise("choose another version, or tell the repository's owner", "the index has no URL for it")
	}
	location := c.Mirror(entry.URLs[0])
	if address.IsOCI(location) {
		tag := entry.Version
		if colon := strings.LastIndex(location, ":"); colon > strings.LastIndex(location, "/") {
			location, tag = location[:colon], location[colon+1:]
		}
		return c.pull(ctx, location, tag)
	}
	target, err := base.Parse(location)
	if err != nil {
		return blob{}, advise("tell the repository's owner", "the index has a URL for it that cannot be read")
	}
	if target.RawQuery == "" && sameOrigin(base, target) {
		target.RawQuery = base.RawQuery
	}
	var archive bytes.Buffer
	// Helm's header. Without it GitHub's API, for one, answers with a description of the archive.
	header := http.Header{"Accept": {"application/gzip,application/octet-stream"}}
	err = c.retrying(ctx, address.Redact(target.String()), func(ctx context.Context) error {
		archive.Reset()
		return c.get(ctx, base, target, header, func(body io.Reader) error { return copyAtMost(&archive, body, helmchart.MaxSize) })
	})
	if err != nil {
		return blob{}, fmt.Errorf("downloading %s: %w", address.Redact(target.String()), err)
	}
	return filetree.NewFile(archive.Bytes()), nil
}

// downloadIndex keeps the index on disk: it may be far larger than all that is wanted of it.
func (c *Client) downloadIndex(ctx context.Context, base *url.URL) (index, error) {
	dir, err := c.tempDir()
	if err != nil {
		return "", err
	}
	name, target := filepath.Join(dir, "index.yaml"), base.JoinPath("index.yaml")
	return index(name), c.retrying(ctx, address.Redact(target.String()), func(ctx context.Context) error {
		return c.get(ctx, base, target, http.Header{"Accept-Encoding": {"gzip"}}, func(body io.Reader) error {
			file, err := os.Create(name)
			if err != nil {
				return err
			}
			return errors.Join(copyAtMost(file, body, maxIndexSize), file.Close())
		})
	})
}

func (c *Client) get(ctx context.Context, base, target *url.URL, header http.Header, read func(io.Reader) error) error {
	known, err := c.settings()
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	request.Header.Set("User-Agent", userAgent)
	maps.Copy(request.Header, header)
	client := http.Client{Transport: authenticating{client: c, settings: known, repository: base}, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized || code == http.StatusForbidden:
		return answered(code, "give Helm credentials for it: helm repo add NAME URL --username USER --password-stdin")
	case code != http.StatusOK:
		return answered(code, "check that source is the URL of a Helm repository")
	case header.Get("Accept-Encoding") == "gzip" && response.Header.Get("Content-Encoding") == "gzip":
		body, err := gzip.NewReader(response.Body)
		if err != nil {
			return err
		}
		return read(body)
	}
	return read(response.Body)
}

const userAgent = "aicr"

// authenticating picks credentials and certificates anew for each request,
// redirects included, by where that request goes.
type authenticating struct {
	client     *Client
	settings   *settings
	repository *url.URL
}

func (a authenticating) RoundTrip(request *http.Request) (*http.Response, error) {
	entry, found := a.settings.entryFor(request.URL)
	if own, _ := a.settings.entryFor(a.repository); !found {
		isRedirect := request.Response != nil
		if entry.CAFile = own.CAFile; sameOrigin(request.URL, a.repository) || (own.PassCredentialsAll && !isRedirect) {
			entry = own
		}
	}
	next, err := a.client.transport(entry.tlsFiles)
	if err != nil {
		return nil, err
	}
	if entry.Username != "" || entry.Password != "" {
		request = request.Clone(request.Context())
		request.SetBasicAuth(entry.Username, entry.Password)
	}
	return next.RoundTrip(request)
}
