# What KWOK does in place of a kubelet: nodes turn ready, Pods run at once, and those of Jobs succeed.
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: join}
spec:
  resourceRef: {apiGroup: v1, kind: Node}
  selector:
    matchExpressions:
      - {key: .status.allocatable.pods, operator: DoesNotExist}
  next:
    statusTemplate: |
      conditions: [{type: Ready, status: "True"}]
      {{ range list "capacity" "allocatable" }}
      {{ . }}: {cpu: "64", memory: 512Gi, ephemeral-storage: 1Ti, pods: "500", nvidia.com/gpu: "{{ if eq $.metadata.labels.pool "gpu" }}8{{ else }}0{{ end }}"}
      {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: run}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: DoesNotExist}
      - {key: .status.phase, operator: In, values: [Pending]}
  next:
    statusTemplate: |
      {{ if eq .spec.restartPolicy "Always" }}
      phase: Running
      conditions: [{type: Ready, status: "True", lastTransitionTime: "{{ Now }}"}]
      {{ else }}
      phase: Succeeded
      {{ end }}
---
apiVersion: kwok.x-k8s.io/v1alpha1
kind: Stage
metadata: {name: stop}
spec:
  resourceRef: {apiGroup: v1, kind: Pod}
  selector:
    matchExpressions:
      - {key: .metadata.deletionTimestamp, operator: Exists}
  next: {delete: true}
