# How objects depend on each other, one row for each place. references.go explains the fields.
needs:
  # Kubernetes
  - {of: Pod, kind: ServiceAccount, name: serviceAccountName serviceAccount, until: ready}
  - {of: Pod, kind: PriorityClass.scheduling.k8s.io, name: priorityClassName, until: ready}
  - {of: Pod, kind: RuntimeClass.node.k8s.io, name: runtimeClassName, until: ready}
  - {of: Container, at: envFrom.*.configMapRef, kind: ConfigMap, until: ready}
  - {of: Container, at: envFrom.*.secretRef, kind: Secret, until: ready}
  - {of: Container, at: env.*.valueFrom.configMapKeyRef, kind: ConfigMap, keys: key, until: ready}
  - {of: Container, at: env.*.valueFrom.secretKeyRef, kind: Secret, keys: key, until: ready}
  - {of: Container, kind: Service, name: env.*.value args.* command.*, inText: true}
  - {of: ConfigMap, kind: Service, name: data.*, inText: true}
  - {of: Pod, at: volumes.*.configMap volumes.*.projected.sources.*.configMap, kind: ConfigMap, keys: items.*.key, until: ready}
  - {of: Pod, at: volumes.*.secret volumes.*.projected.sources.*.secret, kind: Secret, name: secretName name, keys: items.*.key, until: ready}
  - {of: Pod, at: volumes.*.csi.nodePublishSecretRef volumes.*.iscsi.secretRef volumes.*.flexVolume.secretRef volumes.*.cinder.secretRef, kind: Secret, until: ready}
  - {of: Pod, at: volumes.*.persistentVolumeClaim, kind: PersistentVolumeClaim, name: claimName, until: ready}
  - {of: Pod, at: volumes.*.ephemeral.volumeClaimTemplate.spec, kind: StorageClass.storage.k8s.io, name: storageClassName, until: ready}
  - {of: Pod, at: imagePullSecrets.*, kind: Secret}
  - {of: StatefulSet.apps, at: spec.volumeClaimTemplates.*.spec, kind: StorageClass.storage.k8s.io, name: storageClassName, until: ready}
  - {of: PersistentVolumeClaim, at: spec, kind: StorageClass.storage.k8s.io, name: storageClassName, when: {volumeName: [""]}, until: ready}
  - {of: PersistentVolumeClaim, at: spec, kind: PersistentVolume, name: volumeName, until: ready}
  - {of: PersistentVolume, at: spec.claimRef, kind: PersistentVolumeClaim}
  - {of: Ingress.networking.k8s.io, at: spec.defaultBackend.service spec.rules.*.http.paths.*.backend.service, kind: Service, keys: port.name port.number, unless: {port.name: [use-annotation]}}
  - {of: Ingress.networking.k8s.io, at: spec, kind: IngressClass.networking.k8s.io, name: ingressClassName, unless: {ingressClassName: [gce, gce-internal]}}
  - {of: ResourceClaim.resource.k8s.io, at: spec.devices.requests.* spec.devices.requests.*.exactly, kind: DeviceClass.resource.k8s.io, name: deviceClassName}
  - {of: ResourceClaimTemplate.resource.k8s.io, at: spec.spec.devices.requests.* spec.spec.devices.requests.*.exactly, kind: DeviceClass.resource.k8s.io, name: deviceClassName}
  - {of: MutatingWebhookConfiguration.admissionregistration.k8s.io ValidatingWebhookConfiguration.admissionregistration.k8s.io, at: webhooks.*.clientConfig.service, kind: Service, keys: port, defaultKey: "443"}
  - {of: APIService.apiregistration.k8s.io, at: spec.service, kind: Service, keys: port, defaultKey: "443", until: healthy}
  - {of: RoleBinding.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io, at: subjects.*, kind: ServiceAccount, when: {kind: [ServiceAccount]}}
  - {of: RoleBinding.rbac.authorization.k8s.io, at: roleRef, kind: Role.rbac.authorization.k8s.io, when: {kind: [Role]}}
  - {of: RoleBinding.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io, at: roleRef, kind: ClusterRole.rbac.authorization.k8s.io, when: {kind: [ClusterRole]}}
  - {of: Ingress.networking.k8s.io, at: spec.tls.*, kind: Secret, name: secretName}
  - {of: ServiceAccount, at: imagePullSecrets.* secrets.*, kind: Secret, optional: true}
  - {of: StatefulSet.apps, at: spec, kind: Service, name: serviceName, optional: true}
  - {of: HorizontalPodAutoscaler.autoscaling, at: spec.scaleTargetRef, kind: Deployment.apps, when: {kind: [Deployment]}, until: healthy}
  - {of: HorizontalPodAutoscaler.autoscaling, at: spec.scaleTargetRef, kind: StatefulSet.apps, when: {kind: [StatefulSet]}, until: healthy}

  # Operators
  - {of: HTTPRoute.gateway.networking.k8s.io GRPCRoute.gateway.networking.k8s.io, at: spec.rules.*.backendRefs.*, kind: Service, keys: port, when: {kind: [Service, ""], group: [""]}, until: healthy}
  - {of: TCPRoute.gateway.networking.k8s.io TLSRoute.gateway.networking.k8s.io UDPRoute.gateway.networking.k8s.io, at: spec.rules.*.backendRefs.*, kind: Service, keys: port, when: {kind: [Service, ""], group: [""]}}
  - {of: Gateway.gateway.networking.k8s.io, at: spec.listeners.*.tls.certificateRefs.*, kind: Secret}
  - {of: HTTPRoute.gateway.networking.k8s.io GRPCRoute.gateway.networking.k8s.io TCPRoute.gateway.networking.k8s.io TLSRoute.gateway.networking.k8s.io, at: spec.parentRefs.*, kind: Gateway.gateway.networking.k8s.io, when: {kind: [Gateway, ""]}}
  - {of: HTTPProxy.projectcontour.io, at: spec.routes.*.services.*, kind: Service, keys: port}
  - {of: Route.route.openshift.io, at: spec.to, kind: Service}
  - {of: IngressRoute.traefik.io IngressRoute.traefik.containo.us, at: spec.routes.*.services.*, kind: Service, keys: port, when: {kind: [Service, ""]}}
  - {of: IngressRoute.traefik.io, at: spec.routes.*.middlewares.*, kind: Middleware.traefik.io, unless: {name: ["*@*"]}}
  - {of: Middleware.traefik.io, at: spec.chain.middlewares.*, kind: Middleware.traefik.io, unless: {name: ["*@*"]}}
  - {of: VirtualService.networking.istio.io, at: spec.http.*.route.*.destination spec.tcp.*.route.*.destination, kind: Service, name: host, keys: port.number, isHost: true}
  - {of: ExternalSecret.external-secrets.io, at: spec.target.template.templateFrom.*.configMap, kind: ConfigMap, keys: items.*.key}
  - {of: Cluster.postgresql.cnpg.io, at: spec.bootstrap.initdb.secret spec.superuserSecret spec.managed.roles.*.passwordSecret, kind: Secret}
  - {of: ReplicationSource.volsync.backube, at: spec, kind: PersistentVolumeClaim, name: sourcePVC}
  - {of: ReplicationDestination.volsync.backube, at: spec.restic, kind: PersistentVolumeClaim, name: destinationPVC}
  - {of: ScaledObject.keda.sh, at: spec.scaleTargetRef, kind: Deployment.apps, when: {kind: [Deployment, ""]}, until: healthy}
  - {of: ExternalSecret.external-secrets.io, at: spec.secretStoreRef, kind: SecretStore.external-secrets.io, when: {kind: [SecretStore, ""]}, until: healthy}
  - {of: ExternalSecret.external-secrets.io, at: spec.secretStoreRef, kind: ClusterSecretStore.external-secrets.io, when: {kind: [ClusterSecretStore]}, anywhere: true, shared: true, until: healthy}
  - {of: Certificate.cert-manager.io, at: spec.issuerRef, kind: Issuer.cert-manager.io, when: {kind: [Issuer, ""], group: [cert-manager.io, ""]}, until: healthy}
  - {of: Certificate.cert-manager.io, at: spec.issuerRef, kind: ClusterIssuer.cert-manager.io, when: {kind: [ClusterIssuer], group: [cert-manager.io, ""]}, anywhere: true, shared: true, until: healthy}
  - {of: ClusterPolicy.nvidia.com, at: spec.dcgmExporter.config spec.devicePlugin.config spec.migManager.config spec.driver.kernelModuleConfig spec.driver.certConfig, kind: ConfigMap, anywhere: true}
  - {of: &monitoring Prometheus.monitoring.coreos.com Alertmanager.monitoring.coreos.com, at: spec.storage.volumeClaimTemplate.spec, kind: StorageClass.storage.k8s.io, name: storageClassName}
  - {of: *monitoring, at: spec, kind: PriorityClass.scheduling.k8s.io, name: priorityClassName}
  - {of: Cluster.postgresql.cnpg.io, at: spec.storage spec.walStorage, kind: StorageClass.storage.k8s.io, name: storageClass}
  - {of: ClusterPolicy.nvidia.com, at: spec.daemonsets, kind: PriorityClass.scheduling.k8s.io, name: priorityClassName}
  - {of: ClusterPolicy.nvidia.com, at: spec.driver.repoConfig spec.driver.licensingConfig, kind: ConfigMap, name: configMapName, anywhere: true}

provides:
  # Kubernetes
  - {of: ConfigMap, kind: ConfigMap, name: metadata.name, keys: data binaryData}
  - {of: Secret, kind: Secret, name: metadata.name, keys: data stringData}
  - {of: Service, kind: Service, name: metadata.name, keys: spec.ports.*.port spec.ports.*.name, moreKeys: spec.externalName}
  - {of: PersistentVolume, kind: StorageClass.storage.k8s.io, name: spec.storageClassName}
  # A volume that names its claim binds it at once, as a Pod would.
  - {of: PersistentVolume, at: spec.claimRef, kind: first Pod}

  # Operators
  - {of: ExternalSecret.external-secrets.io, kind: Secret, name: spec.target.name metadata.name, keys: spec.data.*.secretKey, moreKeys: spec.dataFrom spec.target.template, when: {spec.target.creationPolicy: [Owner, ""]}, sole: true}
  - {of: ExternalSecret.external-secrets.io, kind: Secret, name: spec.target.name metadata.name, keys: spec.data.*.secretKey, moreKeys: spec.dataFrom spec.target.template, unless: {spec.target.creationPolicy: [None, Owner, ""]}}
  - {of: SealedSecret.bitnami.com, kind: Secret, name: metadata.name, keys: spec.encryptedData spec.template.data}
  - {of: Certificate.cert-manager.io, kind: Secret, name: spec.secretName}
  - {of: Ingress.networking.k8s.io, kind: Secret, name: spec.tls.*.secretName, when: &issued {metadata.annotations: ["*cert-manager.io/*issuer*", "*tls-acme*"]}, all: true}
  - {of: Gateway.gateway.networking.k8s.io, kind: Secret, name: spec.listeners.*.tls.certificateRefs.*.name, when: *issued, all: true}

supplies:
  - of: ClusterPolicy.nvidia.com
    labels: nvidia.com/*
    resources: nvidia.com/gpu nvidia.com/gpu.shared nvidia.com/mig-* nvidia.com/[A-Z]*
    objects: {RuntimeClass.node.k8s.io: nvidia nvidia-cdi nvidia-legacy}
  - {of: NicClusterPolicy.mellanox.com SriovNetworkNodePolicy.sriovnetwork.openshift.io, labels: network.nvidia.com/*, resources: ["rdma/*", "nvidia.com/[^g]*", "openshift.io/*"]}
  # A device plugin may bring any resource, but only one for GPUs brings those that start with nv.
  - {of: DaemonSet.apps, when: &plugin {spec.template.spec.volumes.*.hostPath.path: ["*/device-plugins*"]}, resources: ["[^n]*/*", "n[^v]*/*"]}
  - {of: DaemonSet.apps, when: {<<: *plugin, metadata.name: ["*nvidia*", "*nvdp*", "*gpu*", "*hami*", "*sriov*"]}, resources: nvidia.com/*}
  - {of: DaemonSet.apps, when: {metadata.name: ["*node-feature-discovery*", "*nfd*"]}, labels: feature.node.kubernetes.io/* *.feature.node.kubernetes.io/*}
  - {of: DaemonSet.apps, when: {metadata.name: ["*gpu-feature-discovery*"]}, labels: nvidia.com/*}
  # The driver's plugin has the kubelet label its node.
  - {of: CSIDriver.storage.k8s.io, labels: topology.*/*}
  - {of: NodeFeatureDiscovery.nfd.openshift.io NodeFeatureDiscovery.nfd.kubernetes.io, labels: feature.node.kubernetes.io/*}
  - {of: NodeFeatureRule.nfd.k8s-sigs.io NodeFeatureRule.nfd.openshift.io, labelsAt: spec.rules.*.labels}
  - {of: Node, labelsAt: metadata.labels}
  - {of: DeviceClass.resource.k8s.io, when: {spec.extendedResourceName: ["?*"]}, resources: "*/*"}
  - {of: Skyhook.skyhook.nvidia.com NodeWright.nodewright.nvidia.com, labels: skyhook.nvidia.com/* nodewright.nvidia.com/*, liftedTaints: skyhook.nvidia.com skyhook.nvidia.com/* nodewright.nvidia.com nodewright.nvidia.com/*}
  - {of: NodePool.karpenter.sh Provisioner.karpenter.sh, addsNodes: true}
  - of: >-
      Subscription.operators.coreos.com ClusterExtension.olm.operatorframework.io ConstraintTemplate.templates.gatekeeper.sh HelmRelease.helm.toolkit.fluxcd.io HelmChart.helm.cattle.io
      Provider.pkg.crossplane.io Configuration.pkg.crossplane.io CompositeResourceDefinition.apiextensions.crossplane.io ResourceGraphDefinition.kro.run
    objects: {CustomResourceDefinition.apiextensions.k8s.io: "*", StorageClass.storage.k8s.io: "*", RuntimeClass.node.k8s.io: "*", IngressClass.networking.k8s.io: "*"}

managed:
  - cert-manager.io/allow-direct-injection
  - kubernetes.io/service-account.name
  - reflector.v1.k8s.emberstack.com/
  - replicator.v1.mittwald.de/
  - secret-generator.v1.mittwald.de/
  - service.beta.openshift.io/inject-cabundle

usual:
  ClusterRole: [admin, cluster-admin, edit, view]
  ConfigMap: [istio-ca-crl, istio-ca-root-cert, openshift-service-ca.crt]
  Role: [extension-apiserver-authentication-reader]
  StorageClass: [premium-rwo, premium-rwx, standard, standard-rwo, standard-rwx]

mutators:
  MutatingWebhookConfiguration.admissionregistration.k8s.io: webhooks.*.rules.*.resources.*
  MutatingAdmissionPolicy.admissionregistration.k8s.io: spec.matchConstraints.resourceRules.*.resources.*
  MutatingPolicy.policies.kyverno.io: spec.matchConstraints.resourceRules.*.resources.*
  ClusterPolicy.kyverno.io: spec.rules.*.mutate
  Policy.kyverno.io: spec.rules.*.mutate
  Assign.mutations.gatekeeper.sh: spec
  AssignImage.mutations.gatekeeper.sh: spec
  AssignMetadata.mutations.gatekeeper.sh: spec
  ModifySet.mutations.gatekeeper.sh: spec

passive:
  - AppProject.argoproj.io
  - Certificate.cert-manager.io
  - ClusterIssuer.cert-manager.io
  - Issuer.cert-manager.io
  - ClusterSecretStore.external-secrets.io
  - ExternalSecret.external-secrets.io
  - SecretStore.external-secrets.io
  - SealedSecret.bitnami.com
  - GRPCRoute.gateway.networking.k8s.io
  - HTTPRoute.gateway.networking.k8s.io
  - HTTPProxy.projectcontour.io
  - IngressRoute.traefik.containo.us
  - IngressRoute.traefik.io
  - Middleware.traefik.containo.us
  - Middleware.traefik.io
  - Route.route.openshift.io
  - DestinationRule.networking.istio.io
  - VirtualService.networking.istio.io
  - ScaledObject.keda.sh
  - PodMonitor.monitoring.coreos.com
  - PrometheusRule.monitoring.coreos.com
  - ServiceMonitor.monitoring.coreos.com

runs:
  - AnalysisRun.argoproj.io
  - Workflow.argoproj.io
  - AtlasMigration.db.atlasgo.io
  - Backup.velero.io
  - Restore.velero.io
  - Job.batch.volcano.sh
  - JobSet.jobset.x-k8s.io
  - MPIJob.kubeflow.org
  - PyTorchJob.kubeflow.org
  - TrainJob.trainer.kubeflow.org
  - PipelineRun.tekton.dev
  - TaskRun.tekton.dev
  - RayJob.ray.io
  - SparkApplication.sparkoperator.k8s.io
  - TestRun.k6.io
