package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/verify"
)

const application = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: web}
spec:
  destination: {name: in-cluster, namespace: shop}
  source:
    repoURL: ` + treetest.Repo + `
    path: `

const service = `{{- if true }}
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-http
  labels: {{- toYaml .Values.labels | nindent 4 }}
spec:
  ports:
    - port: {{ .Values.listen }}
      protocol: {{ if .Values.odd }}QUIC{{ else }}TCP{{ end }}
{{- end }}
{{- with .Values.login }}
---
{apiVersion: v1, kind: Secret, metadata: {name: login}, data: {login: {{ b64enc . }} } }
{{- end }}
{{- if .Values.stop }}{{ fail "no" }}{{ end }}
`

func TestAFindingPointsAtWhatTheUserWrote(t *testing.T) {
	t.Parallel()
	const withFile = "c\n    helm: {valueFiles: [/first.yaml, /values.yaml]}"
	for _, c := range []struct{ source, values, want string }{
		{withFile, "listen: 81\nlables:\n  a: b", "error unknown-value values.yaml:2"},
		{withFile, "\nunheard: 1", "warning unknown-value values.yaml:2"},
		{withFile, "\nlisten: 0", "error invalid-object values.yaml:2"},
		{withFile, "\nodd: true", "error invalid-object c/templates/all.yaml:10"},
		{withFile, "\nlogin: hunter2", "warning clear-secret values.yaml:2"},
		{withFile, "\nlisten: eighty", "error render-failed values.yaml:2"},
		{withFile, "stop: true", "error render-failed c/templates/all.yaml:16"},
		{"c\n    helm:\n      values: |\n        listen: 81\n        listne: 1", "", "error unknown-value root.yaml:12"},
		{"c\n    helm:\n      valuesObject:\n        listen: 81\n        listne: 1", "", "error unknown-value root.yaml:12"},
		{"c\n    helm:\n      parameters:\n        - {name: listen, value: '81'}\n        - {name: listne, value: '1'}", "", "error unknown-value root.yaml:12"},
		{"c\n    helm:\n      valueFiles:\n        - /values.yaml\n        - /gone.yaml", "", "error bad-path root.yaml:12"},
		{"c\n    targetRevison: main", "", "warning unknown-field root.yaml:9"},
		{"gone", "", "error bad-path root.yaml:8"},
		{"k", "", "error invalid-object k/patch.yaml:5"},
		{"broken", "", "error render-failed broken/map.yaml:2"},
	} {
		tree := treetest.Chart("c", service).With(treetest.Files{
			"root.yaml": application + c.source + "\n", "values.yaml": c.values, "first.yaml": "listen: 82",
			"c/values.yaml": "{listen: 80, labels: {a: b}}", "c/values.schema.json": `{"properties": {"listen": {"type": "integer"}}}`,
			"k/kustomization.yaml": "{resources: [service.yaml], patches: [{path: patch.yaml}], namePrefix: prod-}",
			"k/service.yaml":       treetest.Object("v1", "Service", "web", "spec: {type: NodePort, ports: [{port: 80}]}"),
			"k/patch.yaml":         "apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  type: Nodeport",
			"broken/map.yaml":      "apiVersion: v1\nkind: a: b\n",
		}).Walk(t)
		var found []string
		for _, f := range verify.Run(t.Context(), tree, verify.Options{}).Findings {
			found = append(found, fmt.Sprintf("%s %s %s:%d", f.Severity, f.Rule, f.File, f.Line))
		}
		assert.Equal(t, c.want, strings.Join(found, "\n"), "%s\n%s", c.source, c.values)
	}
}
