# Objects, each with changes to try in both directions. A change sets fields, and null removes one.
# No answer stands here: the API server gives it. ${N} is a trial's number, and ${HOST} and ${PORT} are free ones.
- object:
    apiVersion: apps/v1
    kind: Deployment
    spec: &workload
      selector: {matchLabels: {app: a}}
      template:
        metadata: {labels: {app: a, tier: b}}
        spec: {containers: [{name: main, image: "example.com/a:1"}]}
  changes:
    - &selector {spec.selector.matchLabels.tier: b}
    - {spec.selector: {matchExpressions: [{key: app, operator: In, values: [a]}]}}
    - {spec.selector.matchExpressions: []}
    - &image {spec.template.spec.containers.0.image: "example.com/a:2"}
    - {spec.strategy: {type: Recreate}}
- object: {apiVersion: apps/v1, kind: Deployment, spec: {<<: *workload, strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1}}}}
  changes: [{spec.strategy: {type: Recreate}}]
- object: {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}
  changes: [*selector, {spec.updateStrategy: {type: OnDelete}}]
- object: {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}
  changes: [*selector]
- object:
    apiVersion: apps/v1
    kind: StatefulSet
    spec:
      <<: *workload
      serviceName: a
      volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
  changes:
    - *selector
    - {spec.serviceName: b}
    - {spec.podManagementPolicy: Parallel}
    - {spec.podManagementPolicy: OrderedReady, spec.replicas: 3, spec.minReadySeconds: 5, spec.ordinals: {start: 1}}
    - {spec.revisionHistoryLimit: 3}
    - {spec.updateStrategy: {type: OnDelete}}
    - {spec.volumeClaimTemplates: null}
    - {spec.volumeClaimTemplates.0.spec.resources.requests.storage: 2Gi}
    - {spec.volumeClaimTemplates.0.spec.resources.requests.storage: "1073741824"}
    - {spec.volumeClaimTemplates.0.metadata.labels: {chart: a-2}}
    - {spec.volumeClaimTemplates.0.spec.storageClassName: ""}
    - {spec.volumeClaimTemplates.0.spec.volumeMode: Filesystem, spec.volumeClaimTemplates.0.kind: PersistentVolumeClaim, spec.volumeClaimTemplates.0.apiVersion: v1}
- object: {apiVersion: apps/v1, kind: StatefulSet, spec: {<<: *workload, updateStrategy: {type: RollingUpdate}}}
  changes: [{spec.updateStrategy.type: OnDelete}]
- object:
    apiVersion: batch/v1
    kind: Job
    spec: &job
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: main
              image: example.com/a:1
              ports: [{containerPort: 80}]
              env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
              resources: {limits: {cpu: 500m}}
              livenessProbe: {httpGet: {port: 80}}
          volumes: [{name: a, configMap: {name: a}}, {name: b, hostPath: {path: /b}}]
  changes:
    - *image
    - &nodes {spec.template.spec.nodeSelector: {pool: gpu}}
    - {spec.template.metadata: {labels: {chart: a-2}}}
    - {spec.template.spec.serviceAccountName: a}
    - {spec.template.spec.containers.0.securityContext: {}}
    - {spec.template.spec.containers.0.imagePullPolicy: Always}
    - spec.template.spec.containers.0.imagePullPolicy: IfNotPresent
      spec.template.spec.containers.0.terminationMessagePolicy: File
      spec.template.spec.containers.0.ports.0.protocol: TCP
      spec.template.spec.containers.0.env.0.valueFrom.fieldRef.apiVersion: v1
      spec.template.spec.containers.0.resources.limits.cpu: 0.5
      spec.template.spec.containers.0.livenessProbe: {httpGet: {port: 80, path: /, scheme: HTTP}, periodSeconds: 10, timeoutSeconds: 1}
      spec.template.spec.volumes.0.configMap.defaultMode: 420
      spec.template.spec.volumes.1.hostPath.type: ""
      spec.template.spec.dnsPolicy: ClusterFirst
      spec.template.spec.securityContext: {}
      spec.template.spec.hostNetwork: false
      spec.template.spec.tolerations: []
      spec.template.spec.terminationGracePeriodSeconds: 30
    - {spec.completions: 1}
    - {spec.completions: 3}
    - {spec.parallelism: 3}
    - {spec.completionMode: NonIndexed, spec.backoffLimit: 2, spec.activeDeadlineSeconds: 60, spec.ttlSecondsAfterFinished: 60}
    - {spec.completionMode: Indexed}
    - {spec.managedBy: example.com/queue}
    - {spec.podFailurePolicy: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [2]}}]}}
- object: {apiVersion: batch/v1, kind: Job, spec: {<<: *job, suspend: true}}
  changes: [*image, *nodes]
- object: {apiVersion: batch/v1, kind: Job, spec: {<<: *job, completionMode: Indexed, completions: 2, parallelism: 2}}
  changes: [{spec.completions: 4, spec.parallelism: 4}, {spec.completions: 4}, {spec.backoffLimitPerIndex: 1}, {spec.successPolicy: {rules: [{succeededCount: 1}]}}]
- object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
  changes: [{spec.jobTemplate.spec.template.spec.containers.0.image: "example.com/a:2"}]
- object: {apiVersion: v1, kind: Pod, spec: {containers: [{name: main, image: "example.com/a:1", resources: {limits: {cpu: 1}}}]}}
  changes:
    - {spec.containers.0.image: "example.com/a:latest"}
    - {spec.containers.0.args: [a]}
    - {spec.containers.0.resources.requests: {cpu: 1}, spec.enableServiceLinks: true}
    - {spec.tolerations: [{key: a, operator: Exists}]}
    - {spec.activeDeadlineSeconds: 60}
    - {spec.schedulingGates: [{name: a}]}
- object: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}], selector: {app: a}}}
  changes:
    - {spec.clusterIP: None}
    - {spec.clusterIP: "127.96.0.${HOST}"}
    - {spec.clusterIP: "", spec.selector.tier: b, spec.ipFamilies: [IPv4]}
    - {spec.type: NodePort}
    - {spec.type: ExternalName, spec.externalName: example.com}
    - {spec.type: LoadBalancer, spec.loadBalancerClass: example.com/a}
- object: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}], clusterIP: None}}
  changes: [{spec.clusterIP: null, spec.type: LoadBalancer}, {spec.clusterIP: null, spec.type: NodePort}]
- object: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}], type: LoadBalancer, externalTrafficPolicy: Local}}
  changes: [{spec.loadBalancerClass: example.com/a}, {spec.healthCheckNodePort: "${PORT}"}]
- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], storageClassName: growing, resources: {requests: {storage: 1Gi}}}}
  changes:
    - &grown {spec.resources.requests.storage: 2Gi}
    - {spec.resources.requests.storage: 1024Mi, spec.volumeMode: Filesystem}
    - {spec.storageClassName: fixed}
    - {spec.storageClassName: null}
    - {spec.accessModes: [ReadWriteMany]}
    - {spec.volumeMode: Block}
    - {spec.selector: {matchLabels: {a: b}}}
    - {spec.dataSource: {kind: PersistentVolumeClaim, name: a}}
- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], storageClassName: fixed, volumeName: a, resources: {requests: {storage: 1Gi}}}}
  changes: [*grown, {spec.volumeName: b}]
- object: {apiVersion: v1, kind: PersistentVolume, spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.com, volumeHandle: a}}}
  changes:
    - {spec.csi.volumeAttributes: {a: b}}
    - {spec.csi.controllerExpandSecretRef: {name: a, namespace: b}}
    - {spec.capacity.storage: 2Gi, spec.persistentVolumeReclaimPolicy: Delete, spec.mountOptions: [ro], spec.storageClassName: a}
    - {spec.volumeMode: Block}
    - {spec.volumeAttributesClassName: a}
    - {spec.nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
- object: {apiVersion: v1, kind: ConfigMap, immutable: true, data: {a: b}}
  changes: [{data.a: c}, {binaryData: {b: Yg==}}, {immutable: false}, {immutable: null, data.a: c}, {metadata.labels: {a: b}}]
- object: {apiVersion: v1, kind: Secret, immutable: true, data: {a: Yg==}}
  changes: [{data.a: Yw==}, {data: null, stringData: {a: b}}, {stringData: {b: c}}, {type: Opaque}]
- object: {apiVersion: v1, kind: Secret, stringData: {username: a}}
  changes: [{type: kubernetes.io/basic-auth}, {stringData.username: b}]
- object: {apiVersion: v1, kind: ResourceQuota, spec: {hard: {pods: 1000}, scopes: [BestEffort, Terminating]}}
  changes: [{spec.scopes: [Terminating, BestEffort], spec.hard.pods: 2000}, {spec.scopes: [BestEffort]}]
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: {kind: Role, name: a}, subjects: [{kind: User, name: a}]}
  changes: [{roleRef.kind: ClusterRole}, {roleRef.apiGroup: rbac.authorization.k8s.io, subjects.0.name: b}]
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: {kind: ClusterRole, name: a}}
  changes: [{roleRef.name: b}]
- object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/a, parameters: {type: a}}
  changes:
    - {provisioner: example.com/b}
    - {parameters.type: b}
    - {reclaimPolicy: Retain}
    - {volumeBindingMode: WaitForFirstConsumer}
    - {reclaimPolicy: Delete, volumeBindingMode: Immediate, allowVolumeExpansion: true, mountOptions: [ro]}
- object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: example.com, parameters: {iops: "1"}}
  changes: [{parameters.iops: "2"}]
- object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {podInfoOnMount: false}}
  changes:
    - {spec.attachRequired: false}
    - {spec.volumeLifecycleModes: [Ephemeral]}
    - {spec.attachRequired: true, spec.volumeLifecycleModes: [Persistent], spec.podInfoOnMount: true, spec.fsGroupPolicy: File}
- object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 10}
  changes: [{value: 20}, {preemptionPolicy: Never}, {preemptionPolicy: PreemptLowerPriority, description: a}]
- object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}
  changes: [{handler: b}, {overhead: {podFixed: {cpu: 1}}}]
- object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/a}}
  changes: [{spec.controller: example.com/b}]
- object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: []}
  changes: [{addressType: IPv6}]
- object: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {minAvailable: 1, selector: {matchLabels: {app: a}}}}
  changes: [*selector]
- object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, spec: {spec: {devices: {requests: [{name: gpu, exactly: {deviceClassName: a}}]}}}}
  changes:
    - {spec.spec.devices.requests.0.exactly.count: 2}
    - {spec.spec.devices.requests.0.exactly.count: 1, spec.spec.devices.requests.0.exactly.allocationMode: ExactCount}
- object:
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: {name: "t${N}.example.org"}
    spec:
      group: example.org
      scope: Namespaced
      names: {kind: "Kind${N}", plural: "t${N}"}
      versions: [&v1 {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
  changes:
    - {spec.scope: Cluster}
    - {spec.names.kind: "Other${N}"}
    - {spec.versions.0.name: v2}
    - {spec.versions: [*v1, {<<: *v1, name: v2, storage: false}]}
- object: {apiVersion: example.com/v1, kind: Pool, spec: {zone: a, size: 2}}
  changes: [{spec.zone: b}, {spec.zone: null}, {spec.size: 3}, {spec.tier: standard, spec.note: a}, {spec.tier: fast}]
