apiVersion: v1
kind: Secret
metadata: {name: north, namespace: argocd, labels: {argocd.argoproj.io/secret-type: cluster, env: prod}, annotations: {region: north-1}}
stringData: {name: North_Edge, server: "https://127.0.0.1:1", config: "{}"}
---
apiVersion: v1
kind: Secret
metadata: {name: south, namespace: argocd, labels: {argocd.argoproj.io/secret-type: cluster, env: test}, annotations: {region: south-1}}
stringData: {name: south, server: "https://127.0.0.1:2", config: "{}"}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: clusters, namespace: argocd}
spec:
  generators:
    - clusters: {values: {copy: "{{name}}/{{metadata.labels.env}}"}}
  template:
    metadata: {name: "cluster-{{nameNormalized}}", labels: {"{{nameNormalized}}": here}}
    spec:
      project: default
      destination: {server: "{{server}}", namespace: apps}
      source:
        repoURL: ${REPO}
        targetRevision: HEAD
        path: chart
        helm:
          valuesObject:
            all: "{{ name }} {{values.copy}} {{metadata.annotations.region}} {{project}} {{unknown}}"
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: folders, namespace: argocd}
spec:
  generators:
    - matrix:
        generators:
          - git: {repoURL: "${REPO}", revision: HEAD, directories: [{path: apps/old, exclude: true}, {path: apps/*}], pathParamPrefix: app}
          - list: {elements: [{stage: "a-{{app.path[0]}}", values: {x: one}}, {stage: b, values: {x: two}}]}
  template:
    metadata: {name: "{{app.path.basenameNormalized}}-{{stage}}"}
    spec:
      project: default
      destination: {name: in-cluster, namespace: apps}
      source:
        repoURL: ${REPO}
        targetRevision: HEAD
        path: chart
        helm:
          valuesObject:
            all: "{{app.path}} {{app.path.basename}} {{values.x}}"
  syncPolicy: {preserveResourcesOnDeletion: true}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: flat-files, namespace: argocd}
spec:
  generators:
    - git: {repoURL: "${REPO}", revision: HEAD, files: [{path: teams/*.yaml}]}
      selector: {matchExpressions: [{key: team, operator: NotIn, values: [blue]}]}
  template:
    metadata: {name: "flat-{{team}}"}
    spec:
      project: default
      destination: {name: in-cluster, namespace: apps}
      source:
        repoURL: ${REPO}
        targetRevision: HEAD
        path: chart
        helm:
          valuesObject:
            all: "{{size.cpu}} {{zones.0}} {{path}} {{path[1]}} {{path.filename}} {{path.filenameNormalized}}"
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: merged, namespace: argocd}
spec:
  goTemplate: true
  generators:
    - merge:
        mergeKeys: [team]
        generators:
          - git: {repoURL: "${REPO}", revision: HEAD, files: [{path: "teams/**/*.yaml"}], values: {home: "{{.path.basename}}"}}
          - list: {elementsYaml: "[{team: red, size: {spot: false}, zones: [z]}, {team: absent}]"}
        template: {metadata: {labels: {from: generator}}, spec: {project: "", destination: {namespace: "{{.team}}"}}}
  template:
    metadata: {name: "team-{{.team}}", labels: {from: set, kept: "true"}}
    spec:
      project: default
      destination: {name: in-cluster, namespace: apps}
      source:
        repoURL: ${REPO}
        targetRevision: HEAD
        path: chart
        helm:
          valuesObject:
            all: "{{toJson .}}"
  goTemplateOptions: [missingkey=error]
  templatePatch: |
    metadata:
      finalizers: [example.com/patched]
      annotations: {slug: '{{slugify 12 (cat "Team of" .team "people")}}'}
    spec:
      project: ignored
      {{- if .size.spot}}
      syncPolicy: {automated: {prune: true}}
      {{- end}}
      source:
        helm:
          valuesObject:
            size: {{toYaml .size | nindent 10}}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: nested, namespace: argocd}
spec:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - list: {elements: [{env: prod, name: wins}, {env: test}, {env: none}]}
          - matrix:
              generators:
                - clusters: {selector: {matchLabels: {env: "{{.env}}"}}}
                - git: {repoURL: "${REPO}", revision: HEAD, directories: [{path: apps/*}]}
                  selector: {matchExpressions: [{key: path.basename, operator: In, values: [web, old]}]}
  template:
    metadata: {name: "{{normalize .name}}-{{index .path.segments 1}}"}
    spec:
      project: default
      destination: {name: in-cluster, namespace: apps}
      source:
        repoURL: ${REPO}
        targetRevision: HEAD
        path: chart
        helm:
          valuesObject:
            all: "{{.server}} {{.metadata.labels.env}} {{.missing}} {{toJson .path}}"
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: flat-list, namespace: argocd}
spec:
  goTemplate: true
  generators:
    - clusters: {flatList: true, selector: {matchExpressions: [{key: env, operator: Exists}]}}
    - list: {elements: [{clusters: [], suffix: -none}]}
  template:
    metadata: {name: 'all{{dig "suffix" "" .}}'}
    spec:
      project: default
      destination: {name: in-cluster, namespace: apps}
      source:
        repoURL: ${REPO}
        targetRevision: HEAD
        path: chart
        helm:
          valuesObject:
            all: "{{len .clusters}}"
