# The least rights that aicr snapshot needs. Bind this to whoever runs it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: aicr-snapshot
rules:
  - apiGroups: [""]
    resources: [nodes, namespaces, serviceaccounts, resourcequotas, limitranges, persistentvolumes]
    verbs: [list]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [argocd-cm]
    verbs: [list]
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list]}
  - {apiGroups: [scheduling.k8s.io], resources: [priorityclasses], verbs: [list]}
  - {apiGroups: [node.k8s.io], resources: [runtimeclasses], verbs: [list]}
  - {apiGroups: [storage.k8s.io], resources: [storageclasses], verbs: [list]}
  - {apiGroups: [networking.k8s.io], resources: [ingressclasses], verbs: [list]}
  - {apiGroups: [resource.k8s.io], resources: [deviceclasses], verbs: [list]}
  - {apiGroups: [admissionregistration.k8s.io], resources: [validatingadmissionpolicies, validatingadmissionpolicybindings], verbs: [list]}
---
# For Argo CD's version and its clusters. Bind this too.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: aicr-snapshot
  namespace: argocd
rules:
  - {apiGroups: [apps], resources: [statefulsets, deployments], verbs: [list]}
  - {apiGroups: [argoproj.io], resources: [applications], verbs: [list]}
