apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: overlay}
spec:
  source:
    repoURL: "${REPO}"
    targetRevision: main
    path: kustomize/production
    kustomize:
      namePrefix: east-
      nameSuffix: -v2
      namespace: east
      images: ["registry.example.com/reports=mirror.example.com/reports:2.0.0"]
      replicas: [{name: reports, count: 2}]
      commonLabels: {example.com/application: $ARGOCD_APP_NAME}
      commonAnnotations: {example.com/owner: platform}
      components: [../audit]
      patches:
        - target: {kind: Deployment}
          patch: '[{"op": "add", "path": "/spec/revisionHistoryLimit", "value": 3}]'
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: parameters}
spec:
  source:
    repoURL: "${REPO}"
    targetRevision: main
    path: charts/portal/charts/workload
    helm:
      releaseName: renamed
      valueFiles: [/values/common.yaml, absent.yaml]
      ignoreMissingValueFiles: true
      values: "settings: {ignored: since valuesObject is set}"
      valuesObject:
        settings: {region: unset, colour: inline, size: inline}
      parameters:
        - {name: settings.size, value: "42", forceString: true}
        - {name: settings.list, value: "a,b"}
        - {name: settings.application, value: $ARGOCD_APP_NAME}
        - {name: deployments, value: "{one,two}"}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: two-sources}
spec:
  sources:
    - repoURL: "${HELM}"
      chart: workload
      targetRevision: 1.0.0
      helm:
        valueFiles: [$values/values/common.yaml]
        values: "hook: post-install"
    - repoURL: "${REPO}"
      targetRevision: main
      ref: values
      path: plain
      directory: {recurse: true, exclude: "drafts/*"}
