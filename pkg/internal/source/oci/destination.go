package oci

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"

	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/errcode"
)

// ForPush returns a network that asks for the right to push even when it only looks. Quay
// creates a repository at that request, and until then refuses a token that is for pulling alone.
func ForPush(network Network) Network { return pushNetwork{network} }

type pushNetwork struct{ Network }

func (n pushNetwork) Repository(name string) (*remote.Repository, error) {
	repository, err := n.Network.Repository(name)
	if err == nil {
		repository.Client = pushClient{repository.Client, repository.Reference}
	}
	return repository, err
}

type pushClient struct {
	next       remote.Client
	repository registry.Reference
}

func (c pushClient) Do(request *http.Request) (*http.Response, error) {
	response, err := c.next.Do(request.WithContext(auth.AppendRepositoryScope(request.Context(), c.repository, auth.ActionPull, auth.ActionPush)))
	// An error of this type is the token service's. A login that may only read is enough if there is nothing to write.
	if refused, ok := errors.AsType[*errcode.ErrorResponse](err); ok && refused.StatusCode == http.StatusForbidden && (request.Method == http.MethodGet || request.Method == http.MethodHead) {
		return c.next.Do(request)
	}
	return response, err
}

// dryClient looks at a destination for a dry run, which must create no repository and so cannot
// ask to push. It takes a repository that is hidden from its token for an empty one.
type dryClient struct {
	next     remote.Client
	isHidden *atomic.Bool
}

func (c dryClient) Do(request *http.Request) (*http.Response, error) {
	response, err := c.next.Do(request)
	if err == nil && response.StatusCode == http.StatusUnauthorized && strings.HasPrefix(response.Request.Header.Get("Authorization"), "Bearer ") {
		c.isHidden.Store(true)
		response.StatusCode = http.StatusNotFound
	}
	return response, err
}
