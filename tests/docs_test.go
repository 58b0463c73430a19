package tests

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/tests/internal/fixture"
)

func manual(t *testing.T) fixture.Files {
	t.Helper()
	pages := fixture.Files{"README.md": readFile(t, filepath.Join(fixture.Root(), "README.md"))}
	for name, text := range fixture.Read(t, filepath.Join(fixture.Root(), "docs")) {
		if path.Ext(name) == ".md" {
			pages["docs/"+name] = text
		}
	}
	return pages
}

// impersonate returns the variables that send HTTPS requests for the docs'
// chart hosts through a loopback proxy to a loopback repository of stand-ins.
func impersonate(t *testing.T) []string {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux takes trusted certificates from SSL_CERT_FILE")
	}
	repository := &fixture.Repository{}
	for name, version := range map[string]string{"cert-manager": "v1.17.2", "gpu-operator": "v25.10.1", "network-operator": "25.1.0"} {
		files := fixture.Files{"templates/cm.yaml": configMap(name, `values: {{ omit .Values "driver" | toJson | quote }}`)}
		if name == "gpu-operator" {
			files["values.yaml"] = "driver: {repository: nvcr.io/nvidia, image: driver, upgradePolicy: {autoUpgrade: true}}"
			files["templates/policy.yaml"] = "{apiVersion: nvidia.com/v1, kind: ClusterPolicy, metadata: {name: cluster-policy}, spec: {driver: {{ toJson .Values.driver }}}}"
			files["crds/policy.yaml"] = fixture.CRD("nvidia.com", "v1", "ClusterPolicy", "clusterpolicies")
		}
		repository.Add(fixture.NewChart(t, name, version, files))
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(time.Hour), DNSNames: []string{"charts.jetstack.io", "helm.ngc.nvidia.com"}}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600))
	server := httptest.NewUnstartedServer(repository)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	server.StartTLS()
	t.Cleanup(server.Close)

	proxy := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		upstream, dialErr := new(net.Dialer).DialContext(r.Context(), "tcp", server.Listener.Addr().String())
		client, _, hijackErr := http.NewResponseController(w).Hijack()
		if !assert.NoError(t, errors.Join(dialErr, hijackErr)) {
			return
		}
		defer upstream.Close()
		defer client.Close()
		_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
		go func() { _, _ = io.Copy(client, upstream) }()
		_, _ = io.Copy(upstream, client)
	}))
	return []string{"HTTPS_PROXY=" + proxy, "SSL_CERT_FILE=" + caFile}
}

// A page's sh blocks run as one script, in the example that the page names
// before them, and print whatever text block follows one directly.
func TestCommandsInTheDocsWork(t *testing.T) {
	t.Parallel()
	network := impersonate(t)
	for name, page := range manual(t) {
		blocks := regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?").FindAllStringSubmatch(page, -1)
		if blocks == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, nil)
			introduction, _, _ := strings.Cut(page, "```sh")
			if example := regexp.MustCompile("`(docs/examples/[a-z-]+)`").FindStringSubmatch(introduction); example != nil {
				w.write(fixture.Read(t, filepath.Join(fixture.Root(), example[1])))
			} else {
				fixture.Read(t, filepath.Join(fixture.Root(), "docs", "examples")).Write(t, w.path("docs/examples"))
				fixture.Commit(t, w.dir, nil)
				fixture.Files{".gitconfig": "[user]\nname = test\nemail = test@example.com\n"}.Write(t, w.home)
			}
			if name != "README.md" {
				w.env = append(w.env, network...)
			}
			var script, printed []string
			for _, block := range blocks {
				// This test is a part of make test, and has the program built already.
				script, printed = append(script, strings.NewReplacer("make test\n", "", "go run ./cmd/aicr", "aicr").Replace(block[1])), append(printed, block[2])
			}
			out, err := w.command("bash", "-euo", "pipefail", "-c", strings.Join(script, "")).CombinedOutput()
			require.NoError(t, err, "%s", out)
			for _, text := range printed {
				assert.Contains(t, string(out), text)
			}
		})
	}
}

func TestTheReadmeQuotesWhatCheckPrints(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, fixture.Read(t, filepath.Join(fixture.Root(), "docs", "examples", "fleet")))
	w.env = append(w.env, impersonate(t)...)
	w.exits(0, "bundle", "--site", "site.yaml", "-o", "gitops", "--save-config")
	fixture.Commit(t, w.dir, nil)
	w.write(fixture.Files{"early.yaml": `values: {gpu-operator: {driver: {version: "590.48.01"}}}`})
	w.exits(0, "bundle")
	quoted := regexp.MustCompile("(?s)\\$ aicr check [^\n]*\n(.+?)```").FindStringSubmatch(manual(t)["README.md"])
	require.NotNil(t, quoted)
	assert.Contains(t, w.exits(1, "check", "--base", "HEAD").stdout, quoted[1])
}

func TestLinksInTheDocsLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	for name, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(page, -1) {
			target := path.Join(path.Dir(name), cmp.Or(link[1], path.Base(name)))
			if assert.Contains(t, pages, target, "a link in %s", name) && link[2] != "" {
				assert.Contains(t, anchorsOf(pages[target]), link[2], "a link in %s", name)
			}
		}
	}
}

// anchorsOf names a page's headings as GitHub does.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.+)$`).FindAllStringSubmatch(page, -1) {
		anchors = append(anchors, strings.ReplaceAll(regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}
