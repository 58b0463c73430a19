# What operators do to running jobs, one row for each effect. disruptions.go explains the fields.
disruptions:
  # gpu-operator. The first fields are those of the digest by which it tells a new driver, as of 26.7.
  - &driver
    of: ClusterPolicy.nvidia.com
    fields: &driverFields >-
      spec.driver.version spec.driver.repository spec.driver.image spec.driver.env spec.driver.args spec.driver.secretEnv
      spec.driver.manager.version spec.driver.manager.repository spec.driver.manager.image spec.driver.manager.env
      spec.driver.kernelModuleType spec.driver.useOpenKernelModules spec.driver.usePrecompiled spec.driver.rdma
      spec.driver.kernelModuleConfig spec.driver.licensingConfig spec.driver.repoConfig spec.driver.certConfig spec.driver.virtualTopology
      spec.gds.enabled spec.gdrcopy.enabled spec.hostPaths.rootFS spec.hostPaths.driverInstallDir
    when: {spec.driver.upgradePolicy.autoUpgrade: ["true"]}
    unless: &noDriver {spec.driver.enabled: ["false"], old.spec.driver.enabled: ["false"], spec.driver.useNvidiaDriverCRD: ["true"]}
    effect: evicts the GPU Pods of every node
    atOnce: {spec.driver.upgradePolicy.maxParallelUpgrades: "1", spec.driver.upgradePolicy.maxUnavailable: 25%}
    also:
      - {when: {spec.driver.upgradePolicy.drain.enable: ["true"]}, effect: and drains the node's other Pods too}
      - {unless: {spec.driver.upgradePolicy.waitForCompletion.podSelector: [""]}, effect: "after waiting for the Pods with {spec.driver.upgradePolicy.waitForCompletion.podSelector}"}
    remedy: &window try it on one cluster first, and deploy it when its jobs can be interrupted; the driver's upgradePolicy sets the pace, and can wait for jobs
  - <<: *driver
    fields: spec.gds.version spec.gds.repository spec.gds.image spec.gds.env
    when: {spec.driver.upgradePolicy.autoUpgrade: ["true"], spec.gds.enabled: ["true"]}
  - <<: *driver
    fields: spec.gdrcopy.version spec.gdrcopy.repository spec.gdrcopy.image spec.gdrcopy.env
    when: {spec.driver.upgradePolicy.autoUpgrade: ["true"], spec.gdrcopy.enabled: ["true"]}
  # Before 26.7 any change to the driver's Pod counts, and the chart's version is one of its labels.
  - <<: *driver
    fields: &driverPodFields >-
      spec.daemonsets.labels spec.daemonsets.annotations spec.daemonsets.tolerations spec.daemonsets.priorityClassName
      spec.driver.resources spec.driver.startupProbe spec.driver.imagePullPolicy spec.driver.imagePullSecrets
    unless: &notBefore267
      <<: *noDriver
      old.spec.daemonsets.labels.*: &since267 ["gpu-operator-v26.[7-9].*", "gpu-operator-v26.1[0-9].*", "gpu-operator-v2[7-9].*", "gpu-operator-v[3-9][0-9].*"]
  - <<: *driver
    fields: spec.daemonsets.labels
    when: {spec.driver.upgradePolicy.autoUpgrade: ["true"], old.spec.daemonsets.labels.*: *since267}
    unless: {<<: *noDriver, spec.daemonsets.labels.*: *since267}
  - <<: *driver
    fields: spec.driver.upgradePolicy.autoUpgrade
    effect: evicts the GPU Pods of every node whose driver has yet to be replaced
  - &driverByHand
    of: ClusterPolicy.nvidia.com
    fields: *driverFields
    when: {spec.driver.upgradePolicy.autoUpgrade: ["false", ""]}
    unless: *noDriver
    effect: does nothing on a node until someone deletes its driver Pod, and then evicts its GPU Pods
    remedy: &byHand once it is deployed, delete the driver Pods node by node; until then the object is not ready
  - {<<: *driverByHand, fields: *driverPodFields, unless: *notBefore267}
  - of: ClusterPolicy.nvidia.com
    fields: spec.driver.useNvidiaDriverCRD
    unless: {spec.driver.enabled: ["false"], old.spec.driver.enabled: ["false"]}
    effect: replaces the driver's Pods on every node, before 26.7 all at once, and so ends their GPU jobs
    remedy: move the jobs away first
  - of: ClusterPolicy.nvidia.com
    fields: spec.driver.enabled
    when: {spec.driver.enabled: ["true", ""], old.spec.driver.enabled: ["false"]}
    effect: installs the operator's driver on every node at once, and may end the GPU jobs of one that has its own
    remedy: try it on one cluster first
  - of: NVIDIADriver.nvidia.com
    fields: &ownDriverFields >-
      spec.version spec.repository spec.image spec.env spec.args spec.secretEnv spec.manager spec.kernelModuleType spec.useOpenKernelModules
      spec.usePrecompiled spec.rdma spec.gds spec.gdrcopy spec.kernelModuleConfig spec.licensingConfig spec.repoConfig spec.certConfig
      spec.virtualTopologyConfig spec.nodeSelector
    when: {spec.upgradePolicy: [""]}
    effect: evicts the GPU Pods of {nodes}, as the upgradePolicy of the ClusterPolicy says
    nodes: spec.nodeSelector
    remedy: *window
  - of: NVIDIADriver.nvidia.com
    fields: *ownDriverFields
    unless: {spec.upgradePolicy: [""], spec.upgradePolicy.autoUpgrade: ["false"]}
    effect: evicts the GPU Pods of {nodes}
    nodes: spec.nodeSelector
    atOnce: {spec.upgradePolicy.maxParallelUpgrades: "1", spec.upgradePolicy.maxUnavailable: 25%}
    remedy: *window
  - of: NVIDIADriver.nvidia.com
    fields: spec.labels spec.annotations spec.tolerations spec.priorityClassName spec.resources
    unless: {old.metadata.labels.*: *since267}
    effect: with an operator before 26.7 evicts the GPU Pods of {nodes}
    nodes: spec.nodeSelector
    remedy: *window
  - of: NVIDIADriver.nvidia.com
    fields: *ownDriverFields
    when: {spec.upgradePolicy.autoUpgrade: ["false"]}
    effect: does nothing on a node until someone deletes its driver Pod, and then evicts its GPU Pods
    remedy: *byHand

  - &noMoreDriver
    of: ClusterPolicy.nvidia.com
    fields: spec.driver.enabled
    when: {spec.driver.enabled: ["false"]}
    effect: takes the driver off every node at once, and so ends their GPU jobs
    remedy: move the jobs away first
  - {<<: *noMoreDriver, fields: "", leaves: true, when: {}, unless: {spec.driver.enabled: ["false"]}}
  - {<<: *noMoreDriver, of: NVIDIADriver.nvidia.com, fields: "", leaves: true, when: {}, nodes: spec.nodeSelector, effect: "takes the driver off {nodes} at once, and so ends their GPU jobs"}
  - of: ClusterPolicy.nvidia.com
    at: spec.toolkit spec.devicePlugin
    fields: enabled
    when: {enabled: ["false"]}
    effect: removes that from every node at once, so no new Pod gets a GPU unless something else takes its place
    remedy: have its replacement running first
  - of: ClusterPolicy.nvidia.com
    at: spec.gfd spec.migManager spec.dcgm spec.dcgmExporter spec.vgpuManager spec.vfioManager spec.sandboxDevicePlugin
    fields: enabled
    when: {enabled: ["false"], old.enabled: ["true"]}
    effect: removes that from every node at once, with the labels, devices or metrics that it keeps up
    remedy: check that no job relies on it
  - &toolkit
    of: ClusterPolicy.nvidia.com
    fields: spec.toolkit.version spec.toolkit.repository spec.toolkit.image spec.toolkit.env spec.toolkit.args spec.toolkit.installDir spec.cdi
    unless: {spec.toolkit.enabled: ["false"]}
    effect: restarts the container toolkit and has containerd reload on every node, and GPU Pods may not survive that
    atOnce: {spec.daemonsets.rollingUpdate.maxUnavailable: "1"}
    remedy: try it on one cluster first, and deploy it when its jobs can be interrupted
  # With the operator's driver, the row about that says more.
  - {<<: *toolkit, fields: spec.daemonsets.labels spec.daemonsets.annotations, when: {spec.driver.enabled: ["false"]}}
  - of: ClusterPolicy.nvidia.com
    fields: spec.sandboxWorkloads.enabled spec.sandboxWorkloads.defaultWorkload
    when: {spec.sandboxWorkloads.enabled: ["true"], spec.sandboxWorkloads.defaultWorkload: [vm-*]}
    effect: hands the GPUs of every node without nvidia.com/gpu.workload.config to virtual machines, and so ends their GPU jobs
    remedy: label the nodes that are to keep running containers first
  - of: ClusterPolicy.nvidia.com
    fields: spec.ccManager.enabled spec.ccManager.defaultMode
    when: {spec.ccManager.enabled: ["true"], spec.sandboxWorkloads.enabled: ["true"]}
    effect: may set the confidential mode of the GPUs of every node, which resets them
    remedy: move the jobs away first
  - of: ClusterPolicy.nvidia.com
    fields: spec.mig.strategy
    effect: changes the names of the GPU resources on every node with MIG, so Pods that ask for the old ones no longer start
    remedy: change the jobs' requests with it
  - of: ClusterPolicy.nvidia.com
    fields: spec.migManager.config
    unless: {spec.migManager.enabled: ["false"]}
    effect: lays out MIG anew on every node whose nvidia.com/mig.config then means something else; that needs a node without GPU jobs, and may reboot it
    remedy: &emptyFirst move the jobs off those nodes first
  - of: ClusterPolicy.nvidia.com
    configMap: spec.migManager.config.name
    fields: spec.migManager.config
    effect: may do nothing until someone restarts the MIG manager or sets a node's nvidia.com/mig.config; a new layout needs a node without GPU jobs, and may reboot it
    remedy: *emptyFirst
  - of: ClusterPolicy.nvidia.com
    configMap: spec.devicePlugin.config.name
    fields: spec.devicePlugin spec.daemonsets
    unless: {spec.devicePlugin.enabled: ["false"]}
    effect: does nothing until someone restarts the device plugin's Pods
    remedy: once it is deployed, run kubectl rollout restart daemonset/nvidia-device-plugin-daemonset in the operator's namespace
  - of: ClusterPolicy.nvidia.com
    configMap: spec.driver.kernelModuleConfig.name
    fields: *driverFields
    unless: *noDriver
    effect: does nothing on a node until someone deletes its driver Pod, and then evicts its GPU Pods
    remedy: give the ConfigMap a new name, so that the operator rolls it out

  - of: Job.batch
    deleteHook: true
    when: {metadata.name: ["*node-feature-discovery-prune"]}
    effect: takes the labels of Node Feature Discovery off all nodes, and with them go the GPU driver's Pods
    remedy: the value postDeleteCleanup of node-feature-discovery turns that one off

  # network-operator
  - of: &nicPolicies NicClusterPolicy.mellanox.com NicNodePolicy.mellanox.com
    fields: &ofedFields spec.ofedDriver.version spec.ofedDriver.repository spec.ofedDriver.image spec.ofedDriver.env spec.ofedDriver.forcePrecompiled spec.ofedDriver.certConfig spec.ofedDriver.repoConfig
    when: {spec.ofedDriver.upgradePolicy.autoUpgrade: ["true"]}
    effect: reloads the network driver of {nodes}, and so breaks their RDMA jobs
    nodes: spec.nodeSelector
    atOnce: {spec.ofedDriver.upgradePolicy.maxParallelUpgrades: "1"}
    also:
      - {unless: {spec.ofedDriver.upgradePolicy.drain: [""], spec.ofedDriver.upgradePolicy.drain.enable: ["false"]}, effect: and drains each node first}
      - {unless: {spec.ofedDriver.upgradePolicy.waitForCompletion.podSelector: [""]}, effect: "after waiting for the Pods with {spec.ofedDriver.upgradePolicy.waitForCompletion.podSelector}"}
    remedy: *window
  - of: *nicPolicies
    fields: *ofedFields
    unless: {spec.ofedDriver.upgradePolicy.autoUpgrade: ["true"], spec.ofedDriver: [""], old.spec.ofedDriver: [""]}
    effect: does nothing on a node until someone deletes its network driver's Pod, and then breaks its RDMA jobs
    remedy: *byHand
  - &noMoreNetworkDriver
    of: *nicPolicies
    fields: spec.ofedDriver
    when: {spec.ofedDriver: [""]}
    effect: takes the network driver off {nodes} at once, and so breaks their RDMA jobs
    nodes: spec.nodeSelector
    remedy: move the jobs away first
  - {<<: *noMoreNetworkDriver, fields: "", leaves: true, when: {}, unless: {spec.ofedDriver: [""]}}

  - of: *nicPolicies
    fields: spec.rdmaSharedDevicePlugin.config
    unless: {old.spec.rdmaSharedDevicePlugin.config: [""]}
    effect: may take resources off {nodes}, so that Pods which ask for them no longer start
    nodes: spec.nodeSelector
    remedy: change the jobs' requests with it
  - of: *nicPolicies
    fields: spec.nodeAffinity
    unless: {spec.ofedDriver: [""]}
    effect: takes the network driver off the nodes that no longer match, and so breaks their RDMA jobs
    remedy: move the jobs off those nodes first

  # The DRA driver for GPUs
  - of: DaemonSet.apps
    fields: spec.template
    when: {metadata.name: ["*dra-driver*kubelet-plugin"]}
    effect: restarts the DRA driver on {nodes}; running Pods keep their devices, but meanwhile no Pod with a claim starts or ends there
    nodes: spec.template.spec.nodeSelector
    atOnce: {spec.updateStrategy.rollingUpdate.maxUnavailable: "1"}
    remedy: deploy it when no job is about to start, and not during an upgrade of the GPU driver

  # Node tuning: Skyhook, and NodeWright as it is now called
  - &reboot
    of: Skyhook.skyhook.nvidia.com NodeWright.nodewright.nvidia.com
    at: spec.packages.*
    fields: version interrupt.type
    arrives: true
    when: {interrupt.type: [reboot]}
    effect: drains and reboots {nodes}
    nodes: spec.nodeSelectors
    atOnce: {spec.interruptionBudget.count: ""}
    percentAtOnce: {spec.interruptionBudget.percent: ""}
    also:
      - {unless: {spec.deploymentPolicy: [""]}, effect: "or as its DeploymentPolicy {spec.deploymentPolicy} says"}
      - {unless: {spec.podNonInterruptLabels.*: [""]}, effect: after waiting for the Pods that podNonInterruptLabels selects}
    remedy: narrow its nodeSelectors or set an interruptionBudget, and deploy it when the nodes can be spared
  - {<<: *reboot, arrives: false, fields: configMap, when: {configInterrupts.*.type: [reboot]}, effect: "drains and reboots {nodes} if configInterrupts names the key that changes"}
  - {<<: *reboot, arrives: false, at: "", fields: spec.nodeSelectors, when: {spec.packages.*.interrupt.type: [reboot]}, effect: "drains and reboots {nodes} that it has not yet tuned"}
  - of: Job.batch
    deleteHook: true
    when: {metadata.name: ["*skyhook-cleanup", "*nodewright-cleanup"]}
    effect: deletes every Skyhook of the cluster
    remedy: the value cleanup.enabled turns that one off
