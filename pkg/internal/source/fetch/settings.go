package fetch

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"strings"

	"helm.sh/helm/v3/pkg/helmpath"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"sigs.k8s.io/yaml"
)

// settings are the user's Helm repositories.
type settings struct {
	Repositories []repositoryEntry `json:"repositories"`
}

type repositoryEntry struct {
	tlsFiles
	Name     string `json:"name"`
	URL      string `json:"url"`
	Username string `json:"username"`
	Password string `json:"password"`
	// PassCredentialsAll lets the credentials go to the host that the index names.
	PassCredentialsAll bool `json:"pass_credentials_all"`
}

type tlsFiles struct {
	CAFile   string `json:"caFile"`
	CertFile string `json:"certFile"`
	KeyFile  string `json:"keyFile"`
	Insecure bool   `json:"insecure_skip_tls_verify"`
}

func loadSettings() (*settings, error) {
	name := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	text, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return &settings{}, nil
	}
	var loaded settings
	// The parser's message is left out, since it may quote a password.
	if err != nil || yaml.Unmarshal(text, &loaded) != nil {
		return nil, advise("mend the file, or point HELM_REPOSITORY_CONFIG at another", "cannot read Helm's %s", name)
	}
	return &loaded, nil
}

// entryFor returns the repository with the longest URL that target lies under.
func (s *settings) entryFor(target *url.URL) (best repositoryEntry, found bool) {
	for _, entry := range s.Repositories {
		base, err := url.Parse(strings.TrimRight(entry.URL, "/"))
		if err == nil && sameOrigin(base, target) && strings.HasPrefix(target.Path+"/", base.Path+"/") && len(entry.URL) > len(best.URL) {
			best, found = entry, true
		}
	}
	return best, found
}

func sameOrigin(a, b *url.URL) bool {
	port := func(u *url.URL) string {
		return cmp.Or(u.Port(), map[string]string{"http": "80", "https": "443"}[u.Scheme])
	}
	return a.Scheme == b.Scheme && strings.EqualFold(a.Hostname(), b.Hostname()) && port(a) == port(b)
}

// repositoryURL resolves a dependency's repository, which may be @name or alias:name.
func (c *Client) repositoryURL(repository string) (string, error) {
	name := strings.TrimPrefix(strings.TrimPrefix(repository, "@"), "alias:")
	if name != repository {
		known, err := c.settings()
		if err != nil {
			return "", err
		}
		for _, entry := range known.Repositories {
			if entry.Name == name {
				repository = entry.URL
			}
		}
	}
	return strings.TrimRight(repository, "/"), nil
}

// registryCredentials asks Helm's registry config and then Docker's, with
// their credential helpers.
func registryCredentials() (auth.CredentialFunc, error) {
	name := cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), helmpath.ConfigPath("registry", "config.json"))
	helm, err := credentials.NewStore(name, credentials.StoreOptions{})
	if err != nil {
		return nil, advise("mend the file, or point HELM_REGISTRY_CONFIG at another", "cannot read Helm's %s", name)
	}
	docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		if _, homeErr := os.UserHomeDir(); homeErr != nil {
			return credentials.Credential(helm), nil //nolint:nilerr // without a home there is no Docker config
		}
		return nil, advise("mend it, or point DOCKER_CONFIG at another folder", "cannot read Docker's config.json")
	}
	return credentials.Credential(credentials.NewStoreWithFallbacks(helm, docker)), nil
}

func (f tlsFiles) config(extraCAFile string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12, InsecureSkipVerify: f.Insecure} //nolint:gosec // the user's own setting for this repository
	for _, name := range []string{f.CAFile, extraCAFile} {
		if name == "" {
			continue
		}
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		if config.RootCAs == nil {
			if config.RootCAs, err = x509.SystemCertPool(); err != nil {
				config.RootCAs = x509.NewCertPool()
			}
		}
		if !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no PEM certificate", name)
		}
	}
	if f.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(f.CertFile, f.KeyFile)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{certificate}
	}
	return config, nil
}
