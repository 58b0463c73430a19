package fetch

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/helmchart"
)

// pull gets a chart from oci://host/parent/chart and checks it against the manifest.
func (c *Client) pull(ctx context.Context, location, version string) (blob, error) {
	repository, err := c.registryRepository(location)
	if err != nil {
		return blob{}, err
	}
	var archive blob
	var isIndex bool
	err = c.retrying(ctx, address.Redact(location), func(ctx context.Context) (err error) {
		archive, isIndex, err = c.pullOnce(ctx, repository, version)
		return explainRegistry(err, repository.Reference.Registry)
	})
	if err == nil && isIndex {
		c.behindIndex.Store(Reference{Source: location, Version: version}, true)
		c.progress.say(fmt.Sprintf("warning: %s:%s is an OCI index, through which Helm 3 cannot pull a chart", location, version))
	}
	return archive, err
}

// IsBehindIndex reports whether this client has pulled a chart through an OCI index. The cache does not tell.
func (c *Client) IsBehindIndex(ref Reference) bool {
	_, is := c.behindIndex.Load(Reference{Source: c.Mirror(ref.Source) + "/" + ref.Chart, Version: ref.Version})
	return is
}

func (c *Client) registryRepository(location string) (*remote.Repository, error) {
	repository, err := remote.NewRepository(strings.TrimPrefix(location, address.OCIScheme))
	if err != nil {
		return nil, advised{err, "write source as oci://host/parent, without the chart's name"}
	}
	next, err := c.transport(tlsFiles{})
	if err != nil {
		return nil, err
	}
	stored, err := registryCredentials()
	if err != nil {
		return nil, err
	}
	repository.PlainHTTP = c.options.PlainHTTP
	repository.Client = wholeHeads{&auth.Client{
		Client: &http.Client{Transport: next, CheckRedirect: checkRedirect},
		Header: http.Header{"User-Agent": {userAgent}},
		Cache:  auth.NewCache(),
		Credential: func(ctx context.Context, host string) (auth.Credential, error) {
			credential, err := stored(ctx, host)
			if err != nil {
				// The cause is left out, since it may quote the stored secret.
				return credential, advised{unreachableError{fmt.Errorf("the stored credentials for %s cannot be read", host)}, "check the credential helper, or run helm registry login " + host}
			}
			noteSecrets(credential)
			return credential, nil
		},
	}}
	return repository, nil
}

// maxManifestSize is what registries must accept.
const maxManifestSize = 4 << 20

// A digest has a colon, and a tag has none.
var tagPath = regexp.MustCompile(`/manifests/[^/:]+$`)

// wholeHeads completes, with a GET, an answer to HEAD that does not state a tag's digest.
type wholeHeads struct{ next remote.Client }

func (c wholeHeads) Do(request *http.Request) (*http.Response, error) {
	const header = "Docker-Content-Digest"
	response, err := c.next.Do(request)
	if err != nil || request.Method != http.MethodHead || response.StatusCode != http.StatusOK || response.Header.Get(header) != "" || !tagPath.MatchString(request.URL.Path) {
		return response, err
	}
	_ = response.Body.Close() // it is empty
	request = request.Clone(request.Context())
	request.Method = http.MethodGet
	if response, err = c.next.Do(request); err != nil || response.StatusCode != http.StatusOK {
		return response, err
	}
	var text bytes.Buffer
	if err := errors.Join(copyAtMost(&text, response.Body, maxManifestSize), response.Body.Close()); err != nil {
		return nil, err
	}
	response.Header.Set(header, "sha256:"+filetree.Sum(text.Bytes()))
	response.ContentLength, response.Body = int64(text.Len()), http.NoBody
	return response, nil
}

func (c *Client) pullOnce(ctx context.Context, repository *remote.Repository, version string) (_ blob, isIndex bool, _ error) {
	if !helmchart.IsExact(version, true) && !strings.HasPrefix(version, "sha256:") {
		versions, err := tagsOf(ctx, repository)
		if err != nil {
			return blob{}, false, err
		}
		chosen, err := chooseVersion(strings.ReplaceAll(version, "_", "+"), versions)
		if err != nil {
			return blob{}, false, err
		}
		version = versions[chosen]
	}
	described, body, err := repository.FetchReference(ctx, strings.ReplaceAll(version, "+", "_"))
	if errors.Is(err, errdef.ErrNotFound) {
		versions, _ := tagsOf(ctx, repository) // they only improve the message
		return blob{}, false, noSuchVersion(version, versions)
	} else if err != nil {
		return blob{}, false, err
	}
	defer body.Close()
	root, err := readChartManifest(described, func() ([]byte, error) { return content.ReadAll(body, described) })
	if err != nil {
		return blob{}, false, err
	}
	layer, err := root.chartLayer(ctx, repository)
	if err != nil {
		return blob{}, false, err
	}
	isIndex = len(root.Manifests) > 0
	if archive, err := c.fromCache(c.cache, layer.Digest.Encoded()); err == nil {
		return archive, isIndex, nil
	}
	data, err := content.FetchAll(ctx, repository, layer)
	return filetree.NewFile(data), isIndex, err
}

// chartManifest is that of an artifact, or of an index of them.
type chartManifest struct{ Layers, Manifests []ocispec.Descriptor }

func readChartManifest(described ocispec.Descriptor, read func() ([]byte, error)) (manifest chartManifest, err error) {
	if described.Size > maxManifestSize {
		return manifest, tooLarge(maxManifestSize)
	}
	text, err := read()
	if json.Unmarshal(text, &manifest) != nil {
		manifest = chartManifest{}
	}
	return manifest, err
}

func isChartLayer(layer ocispec.Descriptor) bool {
	return (layer.MediaType == "application/vnd.cncf.helm.chart.content.v1.tar+gzip" || layer.MediaType == "application/tar+gzip") && layer.Digest.Validate() == nil
}

// chartLayer finds the one chart in or below a manifest. Of several in an index, Helm takes whichever arrives last.
func (m chartManifest) chartLayer(ctx context.Context, from content.Fetcher) (ocispec.Descriptor, error) {
	const maxManifests = 100
	var found ocispec.Descriptor
	for queue, next := []chartManifest{m}, 0; next < len(queue); next++ {
		if i := slices.IndexFunc(queue[next].Layers, isChartLayer); i >= 0 {
			if found.Digest != "" && found.Digest != queue[next].Layers[i].Digest {
				return found, advise("tell the chart's publisher", "the OCI index holds several charts, and Helm takes any one of them")
			}
			found = queue[next].Layers[i]
		}
		for _, listed := range queue[next].Manifests {
			if len(queue) > maxManifests {
				return found, advise("check source and chart", "the OCI index lists more than %d manifests", maxManifests)
			}
			child, err := readChartManifest(listed, func() ([]byte, error) { return content.FetchAll(ctx, from, listed) })
			if err != nil {
				return found, err
			}
			queue = append(queue, child)
		}
	}
	switch {
	case found.Digest == "":
		return found, advise("check source and chart", "the artifact is not a Helm chart")
	case found.Size > helmchart.MaxSize:
		return found, tooLarge(helmchart.MaxSize)
	}
	return found, nil
}

// tagsOf returns a repository's tags as versions: a tag has _ for +.
func tagsOf(ctx context.Context, repository *remote.Repository) ([]string, error) {
	tags, err := registry.Tags(ctx, repository)
	for i, tag := range tags {
		tags[i] = strings.ReplaceAll(tag, "_", "+")
	}
	return tags, err
}

// explainRegistry leaves out the URL of a refusal, which may hold a token.
func explainRegistry(err error, host string) error {
	login := fmt.Sprintf("check the chart's name, and log in: helm registry login %s, or docker login %[1]s", host)
	if refused, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		if refused.StatusCode == http.StatusUnauthorized || refused.StatusCode == http.StatusForbidden {
			return refusal(refused, login)
		}
		return refusal(refused, "check source and chart")
	}
	switch {
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return answered(http.StatusUnauthorized, login)
	case errors.Is(err, content.ErrMismatchedDigest), errors.Is(err, content.ErrTrailingData):
		return advise("run again; if it stays so, the registry is damaged or has been tampered with", "the download does not match its digest in the manifest")
	}
	return err
}

var writePath = regexp.MustCompile(`^/v2/(.+)/(?:blobs/uploads|manifests)/[^/]*$`)

// uncreated returns the repository, as host/path, for lack of which a write was refused, or "".
func uncreated(refused *errcode.ErrorResponse) string {
	found := writePath.FindStringSubmatch(refused.URL.Path)
	isUnknown := slices.ContainsFunc(refused.Errors, func(e errcode.Error) bool { return e.Code == errcode.ErrorCodeNameUnknown })
	// A POST starts an upload, and names nothing but the repository.
	if found != nil && ((refused.Method == http.MethodPost && refused.StatusCode == http.StatusNotFound) || (refused.Method != http.MethodGet && isUnknown)) {
		return refused.URL.Host + "/" + found[1]
	}
	return ""
}
