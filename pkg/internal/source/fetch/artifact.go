package fetch

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"strings"
	"time"

	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/filetree"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/declared"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/source/oci"
)

// Artifact returns what Argo CD unpacks from oci://host/repository at a tag, a digest or a range of versions, and its digest.
// The caller must not change the files.
func (c *Client) Artifact(ctx context.Context, repoURL, revision string) (files filetree.Tree, digest string, err error) {
	at := oci.Location{Repository: strings.TrimPrefix(c.Mirror(repoURL), address.OCIScheme), Tag: revision}
	if strings.Contains(revision, ":") {
		at.Tag, at.Digest = "", revision
	}
	artifact, err := c.artifacts.Do(at, func() (_ oci.Artifact, err error) {
		if declared.IsRange(revision) {
			if at.Tag, err = oci.Select(ctx, c.Registries(), at.Repository, revision); err != nil {
				return oci.Artifact{}, err
			}
		}
		return oci.Pull(ctx, c.Registries(), at)
	})
	if refusal, isRefused := errors.AsType[oci.RefusalError](err); isRefused {
		err = advised{refusal, refusal.Remedy}
	} else if known, ok := errors.AsType[spelledOutError](err); ok {
		err = known.advised
	}
	if err != nil {
		return nil, "", c.failure(Reference{Source: repoURL, Version: revision}, err)
	}
	return artifact.Files, artifact.Digest, nil
}

// Registries returns the client's way to registries, with its credentials, certificates and retries.
func (c *Client) Registries() oci.Network { return registries{c} }

// ExpectLargeBlobs gives servers longer to answer, as a registry needs to take in
// gigabytes. It must come before the first request.
func (c *Client) ExpectLargeBlobs() { c.patience = 5 * time.Minute }

// spelledOutError has the remedy in its text, for callers in other packages.
type spelledOutError struct{ advised }

func (s spelledOutError) Error() string { return problem.Advise(s.error, s.remedy).Error() }

type registries struct{ client *Client }

func (r registries) Repository(name string) (*remote.Repository, error) {
	if r.client.options.Offline {
		return nil, spelledOutError{advised{ErrOffline, "leave out --offline to reach a registry"}}
	}
	return r.client.registryRepository(name)
}

// Retry puts no limit on the time of a step that makes progress.
func (r registries) Retry(ctx context.Context, what string, step func() error) error {
	err := r.client.retrying(ctx, what, func(context.Context) error { return explainTransfer(step()) })
	if known, ok := errors.AsType[advised](err); ok {
		return spelledOutError{known}
	}
	return err
}

// explainTransfer is explainRegistry for images and artifacts.
func explainTransfer(err error) error {
	const login, checkName = "check the name, and log in with docker login; some registries also answer so until the repository has been created", "check the name and the tag"
	const seeLog = "see the registry's log and its rules for this repository"
	refused, isRefused := errors.AsType[*errcode.ErrorResponse](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	_, isOnDisk := errors.AsType[*fs.PathError](err)
	switch {
	case isRefused && uncreated(refused) != "":
		return advise("create that repository in the registry, then run again", "the repository %s does not exist, and the registry does not create it on a push", uncreated(refused))
	case isRefused && refused.StatusCode == http.StatusNotFound && (refused.Method == http.MethodPut || refused.Method == http.MethodPatch):
		return refusal(refused, "run again; if it stays so, "+seeLog)
	case errors.Is(err, oci.ErrNotFound), isRefused && refused.StatusCode == http.StatusNotFound:
		return advised{oci.ErrNotFound, checkName}
	case isRefused && refused.StatusCode == http.StatusForbidden && len(refused.Errors) > 0:
		return refusal(refused, "if the reason is a lack of rights, "+login)
	case isRefused && (refused.StatusCode == http.StatusUnauthorized || refused.StatusCode == http.StatusForbidden):
		return refusal(refused, login)
	case isRefused:
		return advise(seeLog, "%s%s", statusText(refused.StatusCode), reasonOf(refused))
	case errors.Is(err, auth.ErrBasicCredentialNotFound):
		return answered(http.StatusUnauthorized, login)
	case errors.Is(err, content.ErrMismatchedDigest), errors.Is(err, content.ErrTrailingData):
		return advise("run again; if it stays so, the source is damaged or has been tampered with", "the bytes do not match their digest")
	case errors.Is(err, oci.ErrDamaged):
		return advised{err, "run the command that wrote it to the layout again, which mends it"}
	case isLookup && lookup.IsNotFound:
		return advised{unreachableError{lookup}, "check the host's name, or set HTTPS_PROXY"}
	case isOnDisk:
		return advised{err, "check the disk's room and the folder's permissions"}
	}
	return err
}
