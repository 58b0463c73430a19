# The controller refuses each of these for the one fault that its name gives.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: values-as-text, namespace: argocd}
spec:
  generators: [{list: {elements: [{values: text}]}}]
  template: {metadata: {name: values-as-text}, spec: {project: default, destination: {name: in-cluster}, source: {repoURL: "${REPO}", path: chart}}}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: selector-key, namespace: argocd}
spec:
  generators: [{list: {elements: [{a: b}]}, selector: {matchLabels: {'path[1]': a}}}]
  template: {metadata: {name: selector-key}, spec: {project: default, destination: {name: in-cluster}, source: {repoURL: "${REPO}", path: chart}}}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: cluster-selector-value, namespace: argocd}
spec:
  generators: [{clusters: {selector: {matchExpressions: [{key: a, operator: NotIn, values: ['https://example.com']}]}}}]
  template: {metadata: {name: cluster-selector-value}, spec: {project: default, destination: {name: in-cluster}, source: {repoURL: "${REPO}", path: chart}}}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: git-without-project, namespace: argocd}
spec:
  generators: [{git: {repoURL: "${REPO}", revision: HEAD, directories: [{path: chart}], template: {metadata: {}, spec: {project: default, destination: {}}}}}]
  template: {metadata: {name: git-without-project}, spec: {project: "", destination: {name: in-cluster}, source: {repoURL: "${REPO}", path: chart}}}
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: patch-of-a-map, namespace: argocd}
spec:
  generators: [{list: {elements: [{a: b}]}}]
  template: {metadata: {name: patch-of-a-map}, spec: {project: default, destination: {name: in-cluster}, source: {repoURL: "${REPO}", path: chart, helm: {valuesObject: {image: {tag: a}, list: [a]}}}}}
  templatePatch: 'spec: {source: {helm: {valuesObject: {image: {tag: b}}}}}'
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: patch-of-a-list, namespace: argocd}
spec:
  generators: [{list: {elements: [{a: b}]}}]
  template: {metadata: {name: patch-of-a-list}, spec: {project: default, destination: {name: in-cluster}, source: {repoURL: "${REPO}", path: chart, helm: {valuesObject: {image: {tag: a}, list: [a]}}}}}
  templatePatch: 'spec: {source: {helm: {valuesObject: {list: [b]}}}}'
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: patch-in-flow-style, namespace: argocd}
spec:
  generators: [{list: {elements: [{a: b}]}}]
  template: {metadata: {name: patch-in-flow-style}, spec: {project: default, destination: {name: in-cluster}, source: {repoURL: "${REPO}", path: chart}}}
  templatePatch: '{spec: {}}'
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: patch-mistyped, namespace: argocd}
spec:
  generators: [{list: {elements: [{a: b}]}}]
  template: {metadata: {name: patch-mistyped}, spec: {project: default, destination: {name: in-cluster}, source: {repoURL: "${REPO}", path: chart}}}
  templatePatch: 'metadata: {labels: {a: 1}}'
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: unclosed-tag, namespace: argocd}
spec:
  generators: [{list: {elements: [{a: b}]}}]
  template: {metadata: {name: unclosed-tag}, spec: {project: default, destination: {name: in-cluster}, source: {repoURL: "${REPO}", path: chart}}}
  templatePatch: 'spec: {} # {{a}} {{a'
---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata: {name: slugify-arguments, namespace: argocd}
spec:
  generators: [{list: {elements: [{a: b}]}}]
  template: {metadata: {name: slugify-arguments}, spec: {project: default, destination: {name: in-cluster}, source: {repoURL: "${REPO}", path: chart}}}
  goTemplate: true
  templatePatch: 'spec: {} # {{slugify false .a}}'
