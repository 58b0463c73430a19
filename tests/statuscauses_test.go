package tests

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestStatusFindsTheCauseInTheApplication(t *testing.T) {
	t.Parallel()
	const (
		refusal = `status: SyncFailed, message: 'error when creating "/dev/shm/12": it is invalid'`
		stale   = "revision: " + olderCommit
	)
	failed := func(resource string) string {
		return "status: {sync: {status: OutOfSync}, operationState: {phase: Failed, syncResult: {resources: [{" + resource + "}]}}}"
	}
	for name, c := range map[string]struct {
		// patches go by Application, and "" removes it.
		patches map[string]string
		want    string
	}{
		"no root": {
			map[string]string{"nvidia-stack": ""},
			"nvidia-stack: the cluster has no such Application in the namespace argocd\n  next: kubectl apply -f bundle/app-of-apps.yaml",
		},
		"a root on another branch": {
			map[string]string{"nvidia-stack": "spec: {source: {targetRevision: staging}}"},
			"nvidia-stack: it reads bundle at staging from https://git.example.com/platform/gitops, and the bundle says bundle at main from https://git.example.com/platform/gitops" +
				"\n  next: kubectl apply -f bundle/app-of-apps.yaml",
		},
		"another destination": {
			map[string]string{"web": "spec: {destination: {namespace: other}}"},
			"wave 1, web: it has another destination than in the bundle\n  next: commit and push the bundle, or pull if the cluster is ahead",
		},
		"a render error, though Healthy": {
			map[string]string{"driver": "status: {sync: {status: Unknown, revision: main}, conditions: [{type: OrphanedResourceWarning, message: harmless}, {type: ComparisonError, message: " +
				"\"Failed to load target state: rpc error: code = Unknown desc = `helm template . --api-versions v1` failed exit status 1: Error: bad \\e[0m\\n\\nUse --debug flag to render out invalid YAML\"}]}"},
			`wave 0, driver: Error: bad \x1b[0m`,
		},
		"a refused object":          {map[string]string{"driver": failed("kind: Service, name: a, " + refusal)}, "wave 0, driver: Service a: refused: it is invalid"},
		"a project that is refused": {map[string]string{"nvidia-stack": failed("kind: AppProject, name: a, " + refusal), "web": ""}, "nvidia-stack: AppProject a: refused: it is invalid"},
		"a refused Secret": {
			map[string]string{"driver": failed(`kind: Secret, name: a, status: SyncFailed, message: 'cannot patch: {"data":{"password":"aHVudGVyMg=="}}'`)},
			"wave 0, driver: Secret a: refused: cannot patch: (the rest may quote its data)",
		},
		"a retry of an earlier commit": {
			map[string]string{"driver": "status: {sync: {status: OutOfSync}, operationState: {phase: Running, retryCount: 2, syncResult: {" + stale + ", resources: [{kind: Service, name: a, " + refusal + "}]}}}"},
			"wave 0, driver: Service a: refused: it is invalid\n  next: the sync of driver stays on abcdef0, though there is a newer commit; to end it: argocd app terminate-op driver",
		},
		"a failure that a commit took out": {
			map[string]string{"driver": "operation: {}\nstatus: {operationState: {phase: Running, retryCount: 2, syncResult: {" + stale + ", resources: [{kind: Service, name: a, " + refusal + "}]}}}"}, "",
		},
		"a failed hook that is gone": {
			map[string]string{"driver": failed("group: batch, version: v1, kind: Job, namespace: gpu, name: a, hookType: PreSync, hookPhase: Failed, message: too many tries")},
			"wave 0, driver: Job a: the hook failed: too many tries\n  next: argocd app get driver",
		},
		"a sync that Argo CD will not start": {
			map[string]string{"driver": "status: {sync: {status: OutOfSync}, operationState: null, conditions: [{type: SyncError, message: auto-sync will wipe out all resources}]}"},
			"wave 0, driver: it is OutOfSync and Healthy: auto-sync will wipe out all resources\n  next: argocd app get driver",
		},
		"a hook that runs, though Synced and Healthy": {
			map[string]string{"driver": "status: {operationState: {phase: Running, message: waiting for a hook}}"},
			"wave 0, driver: it is Synced and Healthy; its sync says: waiting for a hook\n  next: argocd app get driver",
		},
		"a status about earlier sources": {
			map[string]string{"driver": "status: {sync: {comparedTo: {source: {path: old}}}}"},
			"wave 0, driver: Argo CD has not compared it with its sources yet\n  next: if this lasts, look at the application controller and the repo-server",
		},
		"a deletion": {map[string]string{"driver": "metadata: {deletionTimestamp: '2026-01-01T00:00:00Z'}"}, "wave 0, driver: it is being deleted"},
		"a manual sync": {
			map[string]string{"driver": "spec: {syncPolicy: {automated: null}}\nstatus: {sync: {status: OutOfSync}, operationState: null}"},
			"wave 0, driver: it syncs only by hand\n  next: argocd app sync driver",
		},
		"drift": {
			map[string]string{"driver": "status: {sync: {status: OutOfSync}, resources: [{kind: Service, name: a, status: Synced}, {kind: Service, name: b, status: OutOfSync}]}"},
			"wave 0, driver: Service b: it differs from Git even after a sync\n  next: argocd app diff driver shows the fields; ignoreDifferences lets them pass",
		},
		"drift before a fault": {
			map[string]string{"driver": "status: {sync: {status: OutOfSync}}", "web": "status: {health: {status: Degraded}}"},
			"wave 1, web: it is Synced and Degraded\n  next: argocd app get web",
		},
		"a fault on a commit that is not the checkout's": {
			map[string]string{"nvidia-stack": "status: {sync: {" + stale + "}}", "driver": "status: {sync: {" + stale + "}}", "web": "status: {health: {status: Degraded}}"},
			"wave 1, web: it is Synced and Degraded\n  next: argocd app get web",
		},
		"a root that gave up": {
			map[string]string{"nvidia-stack": "status: {sync: {status: OutOfSync}, operationState: {phase: Failed, message: too slow}}", "web": ""},
			"wave 1, web: nvidia-stack has not created it; its sync failed: too slow\n  next: argocd app sync nvidia-stack",
		},
		"a root that syncs by hand": {
			map[string]string{"nvidia-stack": "spec: {syncPolicy: {automated: {enabled: false}}}", "web": ""},
			"wave 1, web: nvidia-stack has not created it, and syncs only by hand\n  next: argocd app sync nvidia-stack",
		},
		"a new component that is not pushed": {
			map[string]string{"nvidia-stack": "status: {sync: {" + stale + "}}", "web": ""},
			"wave 1, web: nvidia-stack has not created it: it is on abcdef0, and the checkout on 0000000\n" +
				"  next: push 0000000 to main, or pull if the cluster is ahead; without a webhook, Argo CD takes some minutes to notice",
		},
		"a root that waits for a dropped child": {
			map[string]string{
				"nvidia-stack": "status: {sync: {status: OutOfSync}, operationState: {phase: Running, syncResult: {" + stale + "}}, resources: [" + childResource("old", "status: OutOfSync, requiresPruning: true") + "]}",
				"old":          "status: {conditions: [{type: ComparisonError, message: app path does not exist}]}",
			},
			"wave 0, old: app path does not exist\n  next: the sync of nvidia-stack stays on abcdef0, though there is a newer commit; to end it: argocd app terminate-op nvidia-stack",
		},
		"a child that the bundle lacks": {
			map[string]string{"nvidia-stack": "status: {resources: [" + childResource("old", "status: Synced") + "]}", "old": "status: {sync: {status: Synced}, health: {status: Healthy}}"},
			"wave 0, old: the bundle does not have it, and nvidia-stack has not removed it yet",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRollout(t)
			for name, patch := range c.patches {
				if patch == "" {
					r.remove(liveApplications + "/" + name)
				} else {
					r.patchApp(name, patch)
				}
			}
			assert.Equal(t, c.want, r.findings(min(len(c.want), 1)))
		})
	}
}

func TestStatusFindsTheCauseInTheObjects(t *testing.T) {
	t.Parallel()
	const (
		core, apps = "/api/v1/namespaces/gpu/", "/apis/apps/v1/namespaces/gpu/"
		daemonSet  = "group: apps, version: v1, kind: DaemonSet, namespace: gpu, name: agent"
		deployment = "group: apps, version: v1, kind: Deployment, namespace: gpu, name: agent"
		policy     = "group: nvidia.com, version: v1, kind: ClusterPolicy, name: policy"
		selects    = "spec: {replicas: 2, selector: {matchLabels: {app: agent}}}\n"
		labelled   = "metadata: {labels: {app: agent}}\n"
		unready    = selects + "status: {desiredNumberScheduled: 2}"
		noRoom     = labelled + "status: {conditions: [{type: PodScheduled, status: 'False', message: '0/2 nodes are available: 2 Insufficient cpu. no new claims to deallocate, preemption: 0/2 nodes are available.'}]}"
		policies   = "resources: [{name: clusterpolicies/status, kind: ClusterPolicy}, {name: clusterpolicies, kind: ClusterPolicy}]"
		ofPod      = "\n  next: kubectl -n gpu describe pod b"
	)
	type objects = map[string]string
	withContainer := func(status string) objects {
		return objects{apps + "daemonsets/agent": unready, core + "pods/a": labelled, core + "pods/b": labelled + "status: {initContainerStatuses: [{name: main, image: 'agent:1', " + status + "}]}"}
	}
	for name, c := range map[string]struct {
		resource  string
		objects   objects
		forbidden string
		want      string
	}{
		"no room": {
			resource: daemonSet, objects: objects{apps + "daemonsets/agent": unready, core + "pods/b": noRoom},
			want: "DaemonSet agent: 0/2 nodes are available: 2 Insufficient cpu" + ofPod,
		},
		"an image": {
			resource: daemonSet, objects: withContainer("state: {waiting: {reason: ImagePullBackOff, message: not found}}"),
			want: "DaemonSet agent: cannot pull the image agent:1 (ImagePullBackOff): not found" + ofPod,
		},
		"a crash": {
			resource: daemonSet, objects: withContainer("state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 137, reason: OOMKilled, message: a log}}"),
			want: "DaemonSet agent: container main exits with code 137 (OOMKilled, CrashLoopBackOff)" + ofPod,
		},
		"a missing key": {
			resource: daemonSet, objects: withContainer("state: {waiting: {reason: CreateContainerConfigError, message: no such key}}"),
			want: "DaemonSet agent: container main cannot start (CreateContainerConfigError): no such key" + ofPod,
		},
		"a volume": {
			resource: daemonSet, objects: objects{
				apps + "daemonsets/agent": unready, core + "pods/b": labelled,
				core + "events/1": "{involvedObject: {uid: b}, type: Warning, message: cannot mount, lastTimestamp: '2026-01-01T00:01:00Z'}",
				core + "events/2": "{involvedObject: {uid: b}, type: Normal, message: scheduled, eventTime: '2026-01-01T00:00:00.000000Z'}",
			},
			want: "DaemonSet agent: cannot mount" + ofPod,
		},
		"a slow start, beside another's Pod and a warning that is over": {
			resource: daemonSet, objects: objects{
				apps + "daemonsets/agent": unready, core + "pods/b": labelled,
				core + "pods/a":   strings.Replace(noRoom, "labels:", "ownerReferences: [{uid: other, controller: true}], labels:", 1),
				core + "events/1": "{involvedObject: {uid: b}, type: Warning, message: no room, lastTimestamp: '2026-01-01T00:00:00Z'}",
				core + "events/2": "{involvedObject: {uid: b}, type: Normal, message: pulling, lastTimestamp: '2026-01-01T00:01:00Z'}",
			},
			want: "DaemonSet agent: 0 of 2 Pods are ready: Pod b is not ready" + ofPod,
		},
		"a quota": {
			resource: deployment, objects: objects{apps + "deployments/agent": selects + "status: {conditions: [{type: ReplicaFailure, status: 'True', message: exceeded quota}]}"},
			want: "Deployment agent: exceeded quota\n  next: kubectl -n gpu describe deployment agent",
		},
		"an update behind ready Pods": {
			resource: deployment, objects: objects{apps + "deployments/agent": selects + "status: {replicas: 3, readyReplicas: 2, updatedReplicas: 1}", core + "pods/b": noRoom},
			want: "Deployment agent: 0/2 nodes are available: 2 Insufficient cpu" + ofPod,
		},
		"a failed Job": {
			resource: "group: batch, version: v1, kind: Job, namespace: gpu, name: a",
			objects:  objects{"/apis/batch/v1/namespaces/gpu/jobs/a": "status: {conditions: [{type: Failed, status: 'True', message: past its deadline}]}"},
			want:     "Job a: past its deadline\n  next: kubectl -n gpu describe job a",
		},
		"a claim": {
			resource: "version: v1, kind: PersistentVolumeClaim, namespace: gpu, name: a", objects: objects{core + "persistentvolumeclaims/a": "status: {phase: Pending}"},
			want: "PersistentVolumeClaim a: it is not bound to a volume\n  next: kubectl -n gpu describe persistentvolumeclaim a",
		},
		"a load balancer": {
			resource: "version: v1, kind: Service, namespace: gpu, name: a", objects: objects{core + "services/a": "spec: {type: LoadBalancer}"},
			want: "Service a: no load balancer has given it an address\n  next: kubectl -n gpu describe service a",
		},
		"a custom resource": {
			resource: policy, objects: objects{"/apis/nvidia.com/v1": policies, "/apis/nvidia.com/v1/clusterpolicies/policy": "status: {conditions: [{type: Ready, status: 'False', reason: NoGPUNodes}]}"},
			want: "ClusterPolicy policy: NoGPUNodes\n  next: kubectl describe clusterpolicy.nvidia.com policy",
		},
		"an operator's workload": {
			resource: policy, objects: objects{
				"/apis/nvidia.com/v1": policies, "/apis/nvidia.com/v1/clusterpolicies/policy": "status: {state: notReady}",
				apps + "daemonsets/agent": "metadata: {ownerReferences: [{uid: policy}]}\n" + unready, core + "pods/b": noRoom,
			},
			want: "ClusterPolicy policy: DaemonSet agent: 0/2 nodes are available: 2 Insufficient cpu" + ofPod,
		},
		"forbidden Pods": {
			resource: daemonSet, objects: objects{apps + "daemonsets/agent": unready}, forbidden: core + "pods",
			want: "DaemonSet agent: 0 of 2 Pods are ready; not checked: its Pods (Forbidden)\n  next: kubectl -n gpu describe daemonset agent",
		},
		"forbidden objects": {
			resource: daemonSet, forbidden: apps + "daemonsets/agent",
			want: "it is Synced and Progressing; it holds Deployment sound, DaemonSet agent; not checked: its objects (Forbidden)\n  next: argocd app get driver",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRollout(t)
			r.patchApp("driver", `status: {health: {status: Progressing}, resources: [{version: v1, kind: Secret, namespace: gpu, name: key},
  {group: apps, version: v1, kind: Deployment, namespace: gpu, name: sound}, {version: v1, kind: Service, namespace: gpu, name: sound}, {`+c.resource+"}]}")
			r.patch(apps+"deployments/sound", selects+"status: {replicas: 2, readyReplicas: 2, updatedReplicas: 2}")
			r.patch(core+"services/sound", "spec: {type: ClusterIP}")
			for at, text := range c.objects {
				r.patch(at, text)
			}
			r.refuse(c.forbidden, http.StatusForbidden)
			assert.Equal(t, "wave 0, driver: "+c.want, r.findings(1))
		})
	}
}
