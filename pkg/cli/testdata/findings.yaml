findings:
  argocd-setup:
    - "the health check for Applications is missing from argocd-cm, so no wave waits for another"
    - "run kubectl -n argocd patch cm argocd-cm --patch-file argocd-cm-patch.yaml, and then aicr snapshot again"
  bad-path:
    - "the repository has no folder wbe"
    - "give a relative path to something that is committed in the repository"
  clear-secret:
    - "the data of Secret shop/db (password) is committed in the clear"
    - "use a SealedSecret or an ExternalSecret, or have the chart read an existing Secret"
  constraint:
    - "the recipe needs K8s.server.version >= 1.32, but the cluster has 1.30"
    - "change the cluster, or take a recipe that is for it"
  dangling-reference:
    - "Deployment shop/web needs ConfigMap shop/setings, which nothing creates, but web has one with the similar name settings"
    - "did you mean \"settings\"?"
  destination:
    - "the destination needs either a server or a name"
    - "give exactly one"
  duplicate-name:
    - "the Application in apps/web.yaml has this name too"
    - "rename or remove one"
  empty-action:
    - "Helm has no field .password, and prints nothing for it"
    - "if it is a value, start it with .Values; if it is for another program, write {{ `{{ .password }}` }}"
  excluded-kind:
    - "Lease shop/web is of a kind that Argo CD always excludes, so it is never applied"
    - "leave it out, or create it in another way; no setting of Argo CD lifts this"
  expiring-job:
    - "Job shop/migrate deletes itself after its ttlSecondsAfterFinished, so Argo CD will find it missing and run it again"
    - "remove ttlSecondsAfterFinished, or make the Job a hook with argocd.argoproj.io/hook"
  file-changed:
    - "it differs from checksums.txt"
    - "make the change in the inputs, and run aicr bundle again with --force"
  file-ignored:
    - "Git ignores it, so Argo CD will not see it"
    - "git check-ignore -v shows the rule; change it"
  file-missing:
    - "checksums.txt lists it, but it is not there"
    - "run aicr bundle again"
  floating-version:
    - "the version \"1.x\" is not exact, so what it deploys can change without a commit"
    - "give an exact version, tag or commit"
  half-written:
    - "a run of aicr bundle was cut off"
    - "run aicr bundle again"
  helm-4-differs:
    - "Helm 4, which Argo CD has from 3.5 on, will change data.helm of ConfigMap shop/web"
    - "compare aicr render with and without --helm-version 4, and mend the chart or its values; if your Argo CD has Helm 4, pass --helm-version 4"
  ignored-object:
    - "ConfigMap shop/settings is in the chart's crds/, of which Flux applies only the CRDs"
    - "move it to the chart's templates, or copy it to preManifestFiles in a recipe"
  image-registry:
    - "Deployment shop/web: spec.template.spec.containers[0].image: nginx:1.27 is not in registry.example.com"
    - "make the bundle with --image-mirror, or pass --allowed-registry docker.io"
  invalid-image:
    - "Deployment shop/web has the image \"shop/Web:1.0\", which is not a valid image name, so the kubelet will not start it"
    - "write it as registry/name:tag, in lower case up to the tag, and with any digest as @sha256: and 64 digits"
  invalid-object:
    - "Service shop/web: spec.ports[0].port: is 80800, and must be from 1 to 65535"
    - "correct the field, or the value that it is rendered from"
  lasting-hook:
    - "Deployment shop/web is a hook, so Argo CD deletes it at each sync, and what it owns goes with it"
    - "take its hook annotations away, and order it with argocd.argoproj.io/sync-wave"
  late-config:
    - "Deployment shop/web needs ConfigMap shop/settings, which comes only in Sync wave 1, after Sync wave 0, which waits for it"
    - "give what it needs a lower argocd.argoproj.io/sync-wave"
  late-crd:
    - "Database shop/db needs the CRD of its kind, which comes with db-operator, in a later wave"
    - "give db-operator a lower argocd.argoproj.io/sync-wave than web"
  late-need:
    - "Deployment shop/web needs ServiceAccount shop/web, which comes only in Sync wave 1, after Sync wave 0, which waits for it"
    - "give what it needs a lower argocd.argoproj.io/sync-wave"
  long-name:
    - "the name has 66 characters, but the label with which Argo CD tracks objects holds at most 63"
    - "shorten it"
  lost-namespace-metadata:
    - "the Namespace shop is applied over managedNamespaceMetadata, so the label team is lost"
    - "set it on that Namespace, or keep the source from rendering one"
  missing-branch:
    - "it follows the branch master, which the clone does not have; its origin has main"
    - "push master, or follow main; a bundle takes its branch from --revision"
  missing-image:
    - "Deployment shop/web has the image registry.example.com/web:1.0, which its registry does not have"
    - "correct the name or the tag, or push the image first"
  missing-namespace:
    - "ConfigMap db/web needs the namespace db, which nothing creates"
    - "add a Namespace object, or move the object; Argo CD creates only the destination's"
  missing-object:
    - "Deployment shop/web needs PriorityClass high, which neither the repository nor the cluster has"
    - "deploy it first; if the cluster has it by now, run aicr snapshot again"
  misspelt-annotation:
    - "ConfigMap shop/web: unknown annotation \"argocd.argoproj.io/sync-waves\", so Argo CD ignores it"
    - "did you mean \"argocd.argoproj.io/sync-wave\"?"
  misspelt-application:
    - "Aplication argocd/db: Argo CD has no kind \"Aplication\""
    - "write kind: Application"
  misspelt-repo:
    - "the repoURL starts with hhttps://, which Argo CD does not know"
    - "did you mean https://?"
  node-port:
    - "Service shop/web asks for the node port 30080, which Service shop/db of web has too"
    - "give one of the two another, or leave the choice to Kubernetes"
  not-admitted:
    - "Deployment shop/web makes Pods that the Pod Security level baseline of the namespace shop, which comes with web, refuses: host namespaces (hostNetwork=true)"
    - "change the object, or the rule in web"
  not-checked:
    - "not checked: web 1.2.3 is not in the cache (--offline)"
    - "run without --offline"
  null-field:
    - "Database shop/db has a null at spec.size, which server-side apply refuses"
    - "leave the value out instead of setting it to null"
  oci-parent:
    - "Argo CD takes oci://registry.example.com/charts for the whole artifact, and does not add the chart's name"
    - "remove oci:// from repoURL, and keep chart"
  only-hooks:
    - "it renders only hooks, which never start a sync"
    - "remove the hook annotations, or add an object that is not a hook"
  out-of-date:
    - "the bundle is out of date: aicr bundle would change 001-web/bundle-values.yaml, provenance.yaml, checksums.txt"
    - "run aicr bundle again, and commit the result"
  oversized-object:
    - "ConfigMap shop/dashboards is too large for client-side apply"
    - "add ServerSideApply=true to the sync options (argocd.syncOptions in a recipe)"
  oversized-release:
    - "the release takes about 1205584 bytes of Helm's Secret, which holds 1048576 (1 MiB)"
    - "turn off large objects such as CRDs or dashboards in the values, and list them in manifestFiles or preManifestFiles instead; in a chart of your own, list files that no template reads in .helmignore, or move crds/ to a subchart"
  placeholder-repo:
    - "\"https://github.com/YOUR-ORG/YOUR-REPO.git\" is a placeholder, not a real repository"
    - "write the repository's URL; a bundle takes it from --repo"
  pod-security-label:
    - "Namespace shop has \"priviledged\" for the label pod-security.kubernetes.io/enforce, so the API server refuses it"
    - "the value must be one of privileged, baseline, restricted"
  project-forbids:
    - "the AppProject shop does not allow the namespace \"db\" of the cluster in-cluster"
    - "allow it there, or change the Application"
  ref-with-path:
    - "the source with ref: values has path: ., so Argo CD also deploys the YAML there"
    - "remove the path; $values always starts at the top of the repository"
  render-failed:
    - "execution error at (web/templates/all.yaml:5:14): host is required"
    - "mend the source or its values; if it depends on the cluster, pass --kube-version and --api-versions"
  renders-nothing:
    - "it renders no object, yet Argo CD will show it Synced and Healthy"
    - "check its path and values, remove it, or set automated.allowEmpty"
  repeated-key:
    - "ConfigMap shop/web has the key data twice, and only the last counts"
    - "merge the two, or put a missing --- between them"
  repeated-object:
    - "ConfigMap shop/web is in web/a.yaml too, and Argo CD applies only the last"
    - "keep one, or rename one"
  shared-object:
    - "ConfigMap shop/settings belongs to db too"
    - "leave it to one of the two"
  skipped-file:
    - "it has no kind, so Argo CD skips it and prunes what it once held"
    - "check the spelling of kind"
  stale-subchart:
    - "charts/db is db 1.0.0, but Chart.yaml asks for 2.0.0"
    - "run helm dependency update in the chart; if the chart is not yours, choose another version of it"
  stored-version:
    - "CustomResourceDefinition databases.example.com drops the version v1beta1, which the cluster has in status.storedVersions, so the API server refuses it"
    - "keep the version with served: false, or migrate the stored objects and take it out of status.storedVersions first"
  stray-file:
    - "the glob */application.yaml takes this file: it holds no Application"
    - "delete it, move it, or exclude it"
  sync-options:
    - "unknown sync option \"CreateNamespaces\", so Argo CD ignores it"
    - "did you mean \"CreateNamespace\"?"
  templated-crd:
    - "the CRD of Database shop/db is among the chart's templates, and Helm looks up the kind before it applies that, so a first install fails"
    - "move the CRD to the chart's crds/, or turn it off in the values and install it from an earlier component; if the cluster has it, pass it with --crds"
  unknown-field:
    - "Deployment shop/web: spec.replica: is not a known field here, and will be dropped"
    - "did you mean \"replicas\"?"
  unknown-hook:
    - "Job shop/migrate is a hook of the unknown phase \"Presync\", so it is never applied"
    - "write one of PreSync, Sync, PostSync, SyncFail, PreDelete, PostDelete, Skip"
  unknown-kind:
    - "Database shop/db needs the CRD of its kind, which neither the repository nor the cluster has"
    - "deploy it first; if the cluster has it by now, run aicr snapshot again"
  unknown-ref:
    - "the value file $vals/web.yaml needs a Git source with ref: vals"
    - "add that source, or correct the name"
  unknown-resource:
    - "Role shop/web grants access to pod, which is not a known resource"
    - "did you mean \"pods\"?"
  unknown-value:
    - "the chart does not know the value \"replcas\""
    - "did you mean \"replicas\"?"
  unlisted-file:
    - "the kustomization that lists the files beside it does not list it, so it is never deployed"
    - "list it there, or delete it; to keep it aside, name it there in a comment"
  unmatched-path:
    - "ApplicationSet teams looks for team/*, which matches nothing, so it generates no Application from that path"
    - "did you mean \"teams/*\"?"
  unquoted:
    - "ConfigMap shop/ports has the key data.9000 without quotes, so it is not read as text, and Flux refuses it"
    - "put it in quotes, in the manifest, the template or the values that it is rendered from"
  unschedulable:
    - "Deployment shop/web makes Pods that no node takes: 3 nodes without the label pool=web of the nodeSelector"
    - "change what the Pods ask for; if the nodes come on demand, add them to declaredPools in cluster.yaml"
  unserved-api:
    - "PodDisruptionBudget shop/web: apiVersion: policy/v1beta1 no longer serves this kind since Kubernetes 1.25"
    - "use policy/v1; if the cluster serves it, say so with --kube-version or --api-versions"
  unstable-render:
    - "ConfigMap shop/web differs from render to render, so it will keep going out of sync"
    - "set the value that the chart would otherwise generate, or add ignoreDifferences"
  unused-acceptance:
    - "this acceptance of clear-secret matches no finding"
    - "remove it, or correct what it names"
  unwatched-namespace:
    - "it lands in the namespace shop, and nothing shows that Argo CD looks for Applications there"
    - "put it into argocd, or list its namespace in application.namespaces and in its project's sourceNamespaces"
hazards:
  crd:
    - "CustomResourceDefinition databases.example.com: the CRD leaves Git: it stays in this cluster, but nothing upgrades it, and a new cluster will lack it"
    - "install it from another component; or delete it by hand, which deletes every Database"
  data:
    - "the data of PersistentVolumeClaim shop/db will be deleted, since Argo CD prunes what leaves the Application"
    - "to keep it, annotate it with argocd.argoproj.io/sync-options: Prune=false,Delete=false in an earlier commit"
  disruption:
    - "ClusterPolicy cluster-policy: spec.driver.version changes from 570.86.15 to 580.65.06, which evicts the GPU Pods of every node, one node at a time"
    - "try it on one cluster first, and deploy it when its jobs can be interrupted; the driver's upgradePolicy sets the pace, and can wait for jobs"
  hook:
    - "web: the Application is deleted, which runs its delete hooks with or without cascade: Job shop/cleanup"
    - "if the hooks must not run, turn them off in an earlier commit, or keep the name if this is a rename"
  immutable:
    - "Deployment shop/web: the API server will refuse the update: spec.selector.matchLabels.app cannot change"
    - "undo that, give the object a new name, or delete it once the change is pushed, so that Argo CD creates it again"
  manual:
    - "Application argocd/root: it is applied by hand, so Argo CD goes by its old definition whatever is pushed; what changes is spec.syncPolicy.automated"
    - "apply root.yaml again as soon as the commit is pushed"
  namespace:
    - "Namespace db: deleting the namespace deletes all that is in it, whoever made it, volume claims included"
    - "to keep it, annotate it with argocd.argoproj.io/sync-options: Prune=false,Delete=false in an earlier commit"
  orphan:
    - "Argo CD keeps 1 old Application (web) for objects that pass to store; where old and new both sync, each undoes the other's changes"
    - "keep the old name, or delete each old Application with argocd app delete --cascade=false as soon as the change is pushed"
  project:
    - "AppProject argocd/shop: the AppProject is deleted, and Argo CD no longer syncs the Applications that name it: web"
    - "keep it, or give them another project"
  recreate:
    - "web: its namespace changes from shop to store, so its objects are created anew, and the old ones are deleted: Deployment shop/web, ConfigMap shop/web"
    - "keep the namespace, or plan for the interruption and copy the data of its volumes"
  upgrade:
    - "the chart db, which has CRDs, goes back from 2.0.0 to 1.0.0; the older CRDs and their operator may refuse or drop what the newer have stored"
    - "check in the chart's release notes that it can be downgraded, back up its custom resources, and accept this hazard"
  version-skew:
    - "web: it reads the new values before it gets the new chart, and with them the old chart removes Deployment shop/cache"
    - "turn on ordered upgrades (--argocd-ordered-upgrades) in an earlier commit, or keep the old values beside the new until the chart is upgraded"
