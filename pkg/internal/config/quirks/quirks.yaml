# What certain charts need in order to sync as a plain Application, by chart name.
charts:
  gpu-operator:
    makes:
      - {kind: ClusterPolicy, name: cluster-policy, unless: {clusterPolicy.deployCR: ["false"]}}
      - kind: NVIDIADriver
        name: default
        when: {driver.nvidiaDriverCRD.enabled: ["true"]}
        unless: {driver.nvidiaDriverCRD.deployDefaultCR: ["false"], driver.enabled: ["false"]}
  network-operator:
    makes: []
  kai-scheduler:
    oversized: true
  kube-prometheus-stack:
    oversized: true
    # The chart hands this map on to a custom resource, where server-side apply refuses a null.
    noNullsUnder: [prometheus, prometheusSpec, storageSpec]
  kubeflow-trainer:
    oversized: true

# The kinds whose health no deployer knows, each with the field that says when it is ready.
ready:
  - {apiVersion: nvidia.com/v1, kind: ClusterPolicy, field: status.state, value: ready}
  - {apiVersion: nvidia.com/v1alpha1, kind: NVIDIADriver, field: status.state, value: ready}
  - {apiVersion: mellanox.com/v1alpha1, kind: NicClusterPolicy, field: status.state, value: ready}

images:
  # Custom resources whose operators complete an image's tag. image.Operands explains the fields.
  operands:
    - group: nvidia.com
      kind: ClusterPolicy
      perOS: [spec.driver.image, spec.gds.image, spec.gdrcopy.image, spec.vgpuManager.image]
      perKernel: usePrecompiled
    - group: nvidia.com
      kind: NVIDIADriver
      perOS: [spec.image, spec.gds.image, spec.gdrcopy.image]
      perKernel: usePrecompiled

  # What the criterion os stands for in such a tag, unless the recipe's constraints give its version.
  systems:
    ubuntu: [ubuntu22.04, ubuntu24.04]

# What AICR derives for components of these names. component.go explains the fields.
components:
  agentgateway:
    rules:
      # A load balancer without source ranges is open to every address.
      - when: {allowedSourceRanges: false}
        set: {allowedSourceRanges: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]}
        note: its load balancer admits private addresses only; set allowedSourceRanges to admit others

  dra-node-labeler:
    onlyWith: {beside: [gpu-operator, nvidia-dra-driver-gpu], eviction: true}
    rules:
      - set: {enabled: true, labelKey: "${labelKey}", labelValue: "${labelValue}"}

  dynamo-platform:
    manifestSwitches:
      a4xStorageClass.create: components/dynamo-platform/manifests/a4x-storage-class.yaml

  gpu-operator:
    advertises: [devicePlugin.enabled]
    rules:
      - beside: [nvidia-dra-driver-gpu]
        eviction: true
        upsert:
          driver.manager.env: [{name: NODE_LABEL_FOR_GPU_POD_EVICTION, value: "${labelKey}"}]
      - beside: [nvidia-dra-driver-gpu]
        eviction: false
        when: {driver.enabled: true}
        note: the DRA plugin is not evicted before the driver restarts, unless you pass --dra-eviction-node-label

  gpu-operator-ocp:
    advertises: [devicePlugin.enabled]
    rules:
      - warning: >-
          AICR would restart the DRA driver when the operator's OLM channel changes; to have that, put the channel in the
          annotation aicr.run/gpu-operator-chart-version under the driver's controller.podAnnotations and kubeletPlugin.podAnnotations

  nvidia-dra-driver-gpu:
    advertises: [resources.gpus.enabled, gpuResourcesEnabledOverride]
    rules:
      # The plugin must restart when the operator reloads the driver under it.
      - beside: [gpu-operator]
        set:
          controller: {podAnnotations: {aicr.run/gpu-operator-chart-version: "${version}"}}
          kubeletPlugin: {podAnnotations: {aicr.run/gpu-operator-chart-version: "${version}"}}
      - beside: [gpu-operator]
        eviction: true
        set:
          kubeletPlugin: {nodeSelector: {"${labelKey}": "${labelValue}"}}
        note: its plugin runs only on nodes with the label ${labelKey}=${labelValue}, which you must set unless dra-node-labeler is deployed

  nvsentinel:
    rules:
      # A drain spares the namespaces that the chart spares, those of the stack, and any that the user names.
      - when: {global.nodeDrainer.enabled: true, node-drainer.systemNamespaces: false}
        set:
          node-drainer: {systemNamespaces: "^(gmp-system|gpu-operator|kube-system|network-operator|nvsentinel|skyhook|${namespaces})$"}
      - when: {global.nodeDrainer.enabled: true, node-drainer.systemNamespaces: true}
        set:
          node-drainer:
            systemNamespaces: "^(gmp-system|gpu-operator|kube-system|network-operator|nvsentinel|skyhook|${namespaces})$|(?:${node-drainer.systemNamespaces})"
      # Elsewhere no Pod may keep a faulty node from repair for ever, unless the user has another way to drain.
      - when: {global.nodeDrainer.enabled: true, node-drainer.podDrainPolicies: true}
        default: {node-drainer: {userNamespaces: []}}
      - when: {global.nodeDrainer.enabled: true, node-drainer.customDrain.enabled: false}
        default: &drainAll {node-drainer: {userNamespaces: [{name: "*", mode: DeleteAfterTimeout}]}}
      - when: {global.nodeDrainer.enabled: true, node-drainer.customDrain.nodeSelector: true}
        default: *drainAll

  slinky-slurm:
    rules:
      - when: {storage.enabled: true}
        require: [storage.home.name, storage.home.storageClassName, storage.data.name, storage.data.storageClassName]
        upsert:
          loginsets.*.login.volumeMounts: &mounts
            - {name: shared-home, mountPath: /home}
            - {name: shared-data, mountPath: /scratch/fsw}
          loginsets.*.podSpec.volumes: &volumes
            - {name: shared-home, persistentVolumeClaim: {claimName: "${storage.home.name}"}}
            - {name: shared-data, persistentVolumeClaim: {claimName: "${storage.data.name}"}}
          nodesets.*.slurmd.volumeMounts: *mounts
          nodesets.*.podSpec.volumes: *volumes
