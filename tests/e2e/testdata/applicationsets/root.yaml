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
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: own-values, namespace: argocd}
spec:
  generators:
    - list:
        elements: [{name: replaced}]
        template: {metadata: {}, spec: {project: "", destination: {}, source: {repoURL: "", helm: {valuesObject: {image: {tag: own}}}}}}
    - list:
        elements: [{name: emptied}]
        template: {metadata: {}, spec: {project: "", destination: {}, source: {repoURL: "", helm: {valuesObject: {}}}, syncPolicy: {automated: {prune: false}}}}
    - list: {elements: [{name: kept}]}
      values: {misplaced: here}
  template:
    metadata: {name: "values-{{name}}", annotations: {open: "{{name", broken: "{{\nname}}"}}
    spec:
      project: default
      destination: {name: in-cluster, namespace: apps}
      syncPolicy: {automated: {prune: true}}
      source: {repoURL: "${REPO}", targetRevision: HEAD, path: chart, helm: {releaseName: base, valuesObject: {image: {name: base}, size: 1}}}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: patched-values, namespace: argocd}
spec:
  generators:
    - list:
        elements:
          - {name: added, values: {patch: '{"size": null, "list": "text", "more": {"a": 1}}'}}
          - {name: replaced, values: {patch: '{"$patch": "replace", "image": {"tag": "own"}}'}}
          - {name: removed, values: {patch: "null"}}
  template:
    metadata: {name: "patch-{{name}}", finalizers: [example.com/kept, example.com/dropped]}
    spec:
      project: default
      destination: {name: in-cluster, namespace: apps}
      source: {repoURL: "${REPO}", targetRevision: HEAD, path: chart, helm: {releaseName: base, valuesObject: {image: {name: base}, size: 1, list: [a]}}}
  templatePatch: |
    {"metadata": {"$deleteFromPrimitiveList/finalizers": ["example.com/dropped"]}, "spec": {"source": {"helm": {"valuesObject": {{values.patch}} }}}}
---
# Of a matrix's second generator, the selector beside it is not filled in, and one further down is.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: selectors, namespace: argocd}
spec:
  generators:
    - matrix:
        generators:
          - list: {elements: [{wanted: near}]}
          - list: {elements: [{name: near}]}
            selector: {matchExpressions: [{key: name, operator: NotIn, values: ["{{wanted}}", "https://example.com"]}]}
    - matrix:
        generators:
          - list: {elements: [{wanted: far}]}
          - merge:
              mergeKeys: [name]
              generators:
                - list: {elements: [{name: far}, {name: other}]}
                  selector: {matchLabels: {name: "{{wanted}}"}}
                - list: {elements: []}
  template:
    metadata: {name: "selected-{{name}}"}
    spec:
      project: default
      destination: {name: in-cluster, namespace: apps}
      source: {repoURL: "${REPO}", targetRevision: HEAD, path: chart}
