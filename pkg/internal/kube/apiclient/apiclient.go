// Package apiclient reads from the API server of a kubeconfig. It makes no request but GET.
package apiclient

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc" // the one auth provider that kubectl still has
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/markup"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

const requestTimeout = 20 * time.Second

// Access picks a cluster as kubectl's flags do. Either field may be empty.
type Access struct{ Kubeconfig, Context string }

// Cluster reads from an API server.
type Cluster struct {
	client rest.Interface
	// Server is its address, fit to be printed.
	Server string
	access Access
}

// Connect reads the kubeconfig. It makes no request yet.
func Connect(access Access) (*Cluster, error) { return connect(access, requestTimeout) }

func connect(access Access, patience time.Duration) (*Cluster, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath, rules.MigrationRules, rules.WarnIfAllMissing = access.Kubeconfig, nil, false
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, &clientcmd.ConfigOverrides{CurrentContext: access.Context}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, problem.Advise(errors.New("cannot reach a cluster: no kubeconfig names one"), "pass --kubeconfig or --context, or set KUBECONFIG")
	}
	var client rest.Interface
	if err == nil {
		config = dynamic.ConfigFor(config)
		config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return impatient{next, patience} })
		client, err = rest.UnversionedRESTClientFor(config)
	}
	if err != nil {
		return nil, problem.New(problem.Position{}, "the kubeconfig cannot be used: "+err.Error(), "check --kubeconfig and --context; kubectl config get-contexts lists the contexts")
	}
	return &Cluster{client: client, Server: address.Redact(config.Host), access: access}, nil
}

// impatient limits the time of each answer. Unlike the client's own timeout it lies
// below the login plugin, which may wait for the user as long as it likes.
type impatient struct {
	next     http.RoundTripper
	patience time.Duration
}

func (t impatient) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeoutCause(request.Context(), t.patience, fmt.Errorf("no answer within %s", t.patience))
	defer cancel()
	response, err := t.next.RoundTrip(request.WithContext(ctx))
	var body []byte
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(response.Body)
	}
	// A server that sees the request given up may end its answer as if that were whole.
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// ErrLogin is in the error of a request that failed before it sought a connection.
// The client gives the failures of its login plugins no type.
var ErrLogin = errors.New("the login failed")

// IsRefusal is true for a failure that waiting does not mend.
func IsRefusal(err error) bool {
	return apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err) || errors.Is(err, ErrLogin)
}

// Get returns what is served at a path.
func Get[T any](ctx context.Context, c *Cluster, at string, query url.Values) (T, error) {
	request := c.client.Get().AbsPath(at)
	for name := range query {
		request.Param(name, query.Get(name))
	}
	var answer T
	var isLoggedIn atomic.Bool
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { isLoggedIn.Store(true) }})
	// The client does not heed ctx while a login plugin runs, and offers no way to end one.
	results := make(chan rest.Result, 1)
	go func() { results <- request.Do(traced) }()
	select {
	case <-ctx.Done():
		return answer, context.Cause(ctx)
	case result := <-results:
		if err := result.Error(); errors.As(err, new(*url.Error)) && !isLoggedIn.Load() && ctx.Err() == nil {
			return answer, fmt.Errorf("%w: %w", ErrLogin, address.Cause(err))
		} else if err != nil {
			return answer, err
		}
		body, _ := result.Raw() // its error is the one above
		return answer, json.Unmarshal(body, &answer)
	}
}

// List returns the items at a path, of all pages if the query has a limit.
func List[T any](ctx context.Context, c *Cluster, at string, query url.Values) (items []T, err error) {
	for query = maps.Clone(query); ; {
		page, err := Get[struct {
			Metadata metav1.ListMeta
			Items    []T
		}](ctx, c, at, query)
		if items = append(items, page.Items...); err != nil || page.Metadata.Continue == "" || query == nil {
			return items, err
		}
		query.Set("continue", page.Metadata.Continue)
	}
}

// Path returns where a resource is served. The namespace and the name may be empty.
func Path(apiVersion, namespace, resource, name string) string {
	root := "/apis"
	if apiVersion == "v1" {
		root = "/api"
	}
	if namespace != "" {
		namespace = "namespaces/" + namespace
	}
	return path.Join(root, apiVersion, namespace, resource, name)
}

// Explain words the failure to read a resource.
func (c *Cluster) Explain(err error, resource string) error {
	switch {
	case apierrors.IsForbidden(err):
		return problem.Advise(fmt.Errorf("the cluster at %s forbids the read: %w", c.Server, err), "ask for the right to list "+resource+", or choose another --context")
	case apierrors.IsUnauthorized(err):
		return problem.Advise(fmt.Errorf("the cluster at %s does not accept your credentials: %w", c.Server, err), "log in again, or choose another --context")
	case errors.Is(err, ErrLogin):
		return problem.Advise(fmt.Errorf("cannot read the cluster at %s: %w", c.Server, err), "log in again, and check that kubectl can")
	case !errors.As(err, new(*url.Error)):
		return problem.Advise(fmt.Errorf("the server at %s did not list %s: %w", c.Server, resource, err), "try again, or choose another --context")
	}
	return problem.Advise(fmt.Errorf("cannot reach the cluster at %s: %w", c.Server, address.Cause(err)), "check that it is the one you mean; --kubeconfig and --context choose another")
}

// Kubectl returns the start of a command for this cluster.
func (c *Cluster) Kubectl(namespace string) string {
	words := []string{"kubectl"}
	for _, flag := range [][2]string{{"--kubeconfig", c.access.Kubeconfig}, {"--context", c.access.Context}, {"-n", namespace}} {
		if flag[1] != "" {
			words = append(words, flag[0], markup.Shell(flag[1]))
		}
	}
	return strings.Join(words, " ")
}
