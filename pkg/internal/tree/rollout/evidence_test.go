package rollout_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

func TestEndsThatDoNotMeetAreToldOnlyWithEvidence(t *testing.T) {
	t.Parallel()
	reads := func(ref string) string { return deployment("web", "", "env: [{name: A, valueFrom: {"+ref+"}}]") }
	ingress := func(backend string) string {
		return treetest.Object("networking.k8s.io/v1", "Ingress", "door", "spec: {rules: [{http: {paths: [{backend: {service: {"+backend+"}}}]}}]}")
	}
	service := func(spec string) string { return core("Service", "front", "spec: {"+spec+"}") }
	external := func(spec string) string {
		return treetest.Object("external-secrets.io/v1", "ExternalSecret", "login", "spec: {"+spec+"}")
	}
	routeTo := func(host string) string {
		return treetest.Object("networking.istio.io/v1", "VirtualService", "mesh", "spec: {http: [{route: [{destination: {host: "+host+"}}]}]}")
	}
	binding := treetest.Object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "rights", "subjects: [{kind: ServiceAccount, name: a, namespace: gpu}]")
	settings, front, web := core("ConfigMap", "settings", "data: {colour: red}"), service("ports: [{port: 80, name: http}]"), deployment("web", "", "ports: [{name: http}]")
	operated := treetest.Object("example.com/v1", "Database", "db", "")
	const never = ", which nothing creates, but "
	for objects, want := range map[string]string{
		reads("secretKeyRef: {name: login, key: a}"):                                                                                                                "",
		reads("secretKeyRef: {name: login, key: a}") + core("Secret", "other", ""):                                                                                  "",
		reads("secretKeyRef: {name: db-1, key: a}") + core("Secret", "db-2", ""):                                                                                    "",
		reads("secretKeyRef: {name: logon, key: a}") + external(""):                                                                                                 "web needs Secret shop/logon" + never + "u0 has one with the similar name login",
		reads("secretKeyRef: {name: login, key: a}") + external("data: [{secretKey: b}]"):                                                                           "web needs Secret shop/login, which comes with u0 but lacks the key a",
		reads("secretKeyRef: {name: login, key: a}") + external("data: [{secretKey: b}], dataFrom: [{}]"):                                                           "",
		reads("secretKeyRef: {name: login, key: a}") + core("Secret", "login", ""):                                                                                  "",
		reads("configMapKeyRef: {name: settings, key: colour}") + settings:                                                                                          "",
		reads("configMapKeyRef: {name: settings, key: color}") + settings:                                                                                           "web needs ConfigMap shop/settings, which comes with u0 but lacks the key color",
		reads("configMapKeyRef: {name: settings, key: a}") + treetest.ConfigMap("settings-5g2f7k9h6t"):                                                              "web needs ConfigMap shop/settings" + never + "beside it is ConfigMap shop/settings-5g2f7k9h6t, which nothing uses",
		reads("configMapKeyRef: {name: c, key: a}") + treetest.ConfigMap("c, annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}"): "web needs ConfigMap shop/c, which is a hook that is deleted once it has succeeded",

		deployment("web", "volumes: [{name: v, configMap: {name: settings}}]", "volumeMounts: [{name: v, subPath: a.conf}]") + settings: "web needs ConfigMap shop/settings, which comes with u0 but lacks the key a.conf",

		ingress("name: front, port: {name: http}") + front:                     "",
		ingress("name: front, port: {number: 81}") + front:                     "door needs Service shop/front, which comes with u0 but lacks the port 81",
		ingress("name: other, port: {number: 80}") + front:                     "door needs Service shop/other" + never + "beside it is Service shop/front, which nothing uses",
		ingress("name: other, port: {number: 80}") + front + operated:          "",
		ingress("name: redirect, port: {name: use-annotation}") + front:        "",
		service("selector: {app: web}, ports: [{targetPort: http}]") + web:     "",
		service("selector: {app: web}, ports: [{targetPort: 81}]") + web:       "",
		service("selector: {app: web}, ports: [{targetPort: tls}]") + web:      "front leads to the port tls of Deployment shop/web, whose containers have none of that name",
		service("selector: {app: shop}") + web:                                 "front selects app=shop, which no Pod has, but beside it is Deployment shop/web, which no Service selects",
		service("selector: {app: shop}") + web + operated:                      "",
		service("selector: {app: shop}"):                                       "",
		service("selector: {statefulset.kubernetes.io/pod-name: web-0}") + web: "",

		routeTo("front") + front:                         "",
		routeTo("api.example.com") + front:               "",
		routeTo("front.far.svc.cluster.local") + front:   "mesh needs Service far/front" + never + "u0 puts one of that name into the namespace shop",
		routeTo("fronts.shop.svc.cluster.local") + front: "mesh needs Service shop/fronts" + never + "u0 has one with the similar name front",

		reads("configMapKeyRef: {name: other, key: colour}") + settings: "web needs ConfigMap shop/other" + never + "beside it is ConfigMap shop/settings, which nothing uses",
		reads("configMapKeyRef: {name: other, key: size}") + settings:   "",

		binding: "",
		binding + core("ServiceAccount", "a", ""): "rights needs ServiceAccount gpu/a" + never + "u0 puts one of that name into the namespace shop",

		treetest.Object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "hook", "webhooks: [{clientConfig: {service: {name: front, namespace: far}}}]") + front: "hook needs Service far/front" + never + "u0 puts one of that name into the namespace shop",

		treetest.Object("apiregistration.k8s.io/v1", "APIService", "api", "spec: {service: {name: fronts, namespace: shop}}") + front: "api needs Service shop/fronts" + never + "u0 has one with the similar name front",

		treetest.Object("autoscaling/v2", "HorizontalPodAutoscaler", "scaler", "spec: {scaleTargetRef: {kind: Deployment, name: shop}}") + web: "scaler needs Deployment shop/shop" + never + "beside it is Deployment shop/web, which nothing uses",

		external("secretStoreRef: {kind: ClusterSecretStore, name: valut}") + treetest.Object("external-secrets.io/v1", "ClusterSecretStore", "vault", ""): "login needs ClusterSecretStore valut" + never + "u0 has one with the similar name vault",

		treetest.Object("nvidia.com/v1", "ClusterPolicy", "gpu", "spec: {dcgmExporter: {config: {name: setting}}}") + settings: "gpu needs ConfigMap setting" + never + "u0 has one with the similar name settings",
	} {
		assert.Equal(t, want, play(t, inApplications(t, true, objects)), objects)
	}
}

func TestEvidenceOfAnotherKindOrPort(t *testing.T) {
	t.Parallel()
	mounts := func(volume string) string {
		return deployment("web", "volumes: [{name: v, "+volume+"}]", "volumeMounts: [{name: v, subPath: a.conf}]") + core("ConfigMap", "c", "data: {b: c}")
	}
	external := treetest.Object("external-secrets.io/v1", "ExternalSecret", "login", "spec: {secretStoreRef: {name: vault}}")
	scaler := treetest.Object("autoscaling/v2", "HorizontalPodAutoscaler", "scaler", "spec: {scaleTargetRef: {kind: StatefulSet, name: web}}")
	webhook := treetest.Object("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", "hook", "webhooks: [{clientConfig: {service: {name: front}}}]")
	const rbac, never = "rbac.authorization.k8s.io/v1", ", which nothing creates, but "
	for _, c := range [][2]string{
		{external + treetest.Object("external-secrets.io/v1", "ClusterSecretStore", "vault", ""), "login needs SecretStore shop/vault" + never + "u0 has a ClusterSecretStore of that name"},
		{scaler + deployment("web", "", ""), "scaler needs StatefulSet shop/web" + never + "u0 has a Deployment of that name"},
		{webhook + core("Service", "front", "spec: {ports: [{port: 9443}]}"), "hook needs Service shop/front, which comes with u0 but lacks the port 443"},
		{treetest.Object(rbac, "RoleBinding", "b", "roleRef: {kind: Role, name: raeder}") + treetest.Object(rbac, "Role", "reader", ""), "b needs Role shop/raeder" + never + "u0 has one with the similar name reader"},
		{core("Service", "web", "spec: {ports: [{port: 80}]}") + deployment("web", "", ""), "web has no selector, but beside it is Deployment shop/web, which no Service selects"},
		{core("Service", "web", "spec: {ports: [{port: 80}]}") + deployment("web", "", "") + core("Endpoints", "web", ""), ""},
		{mounts("configMap: {name: c, items: [{key: b, path: b.conf}]}"), "web mounts the subPath a.conf, which is not among the items of its volume"},
		{mounts("configMap: {name: c, items: [{key: b, path: a.conf}]}"), ""},
		{mounts("projected: {sources: [{configMap: {name: c}}]}"), "web needs ConfigMap shop/c, which comes with u0 but lacks the key a.conf"},
		{mounts("projected: {sources: [{configMap: {name: c}}, {secret: {name: s}}]}"), ""},
	} {
		assert.Equal(t, c[1], play(t, inApplications(t, true, c[0])), c[0])
	}
}

func TestWhatOthersAreKnownToSupplyIsNoEvidence(t *testing.T) {
	t.Parallel()
	reads := deployment("web", "", "env: [{name: A, valueFrom: {secretKeyRef: {name: login, key: a}}}]")
	selects := func(name, selector string) string { return core("Service", name, "spec: {selector: {"+selector+"}}") }
	worker := strings.Replace(deployment("worker", "", ""), "app: web", "app: worker", 1)
	for _, objects := range []string{
		reads + core("Secret", "login, annotations: {secret-generator.v1.mittwald.de/autogenerate: a}", "stringData: {b: c}"),
		reads + core("Secret", "login", "stringData: {b: c}") + treetest.Object("external-secrets.io/v1", "ExternalSecret", "login", "spec: {target: {creationPolicy: Merge}, data: [{secretKey: a}]}"),
		reads + core("Secret", "login, namespace: default, annotations: {reflector.v1.k8s.emberstack.com/reflection-auto-enabled: 'true'}", ""),
		reads + core("Secret", "login-tls", "") + treetest.Object("networking.k8s.io/v1", "Ingress", "door", "spec: {tls: [{secretName: login-tls}]}"),
		deployment("web", "volumes: [{name: v, configMap: {name: istio-ca-root-cert}}]", "") + treetest.ConfigMap("istio"),
		deployment("web", "", "") + selects("all", "app: web") + selects("leader", "app: web, role: leader") + worker,
		treetest.Object("apps/v1", "StatefulSet", "db", "spec: {volumeClaimTemplates: [{metadata: {name: v}}], "+template("volumes: [{name: v, persistentVolumeClaim: {claimName: v}}]", "")+"}") + claim(),
		treetest.Object("cert-manager.io/v1", "ClusterIssuer", "issuer, namespace: far", ""),
	} {
		assert.Empty(t, play(t, inApplications(t, true, objects)), objects)
	}
}

func TestHelmDeletesAHookBeforeThoseOfTheNextEvent(t *testing.T) {
	t.Parallel()
	objects := core("ServiceAccount", "a, annotations: {helm.sh/hook: pre-install, helm.sh/hook-delete-policy: hook-succeeded}", "") + job("job", "helm.sh/hook: post-install", "serviceAccountName: a")
	assert.Equal(t, "job needs ServiceAccount shop/a, which is a hook that is deleted once it has succeeded", play(t, inReleases(t, objects)))
	assert.Empty(t, play(t, inApplications(t, true, objects)))
}

func TestAMonitorSelectsAService(t *testing.T) {
	t.Parallel()
	monitor := func(spec string) string {
		return treetest.Object("monitoring.coreos.com/v1", "ServiceMonitor", "m", "spec: {"+spec+"}") + core("Service", "front, labels: {app: web}", "")
	}
	assert.Empty(t, play(t, inApplications(t, true, monitor("selector: {matchLabels: {app: web}}"))))
	assert.Empty(t, play(t, inApplications(t, true, monitor("selector: {matchLabels: {app: db}}, namespaceSelector: {matchNames: [far]}"))))
	assert.Equal(t, "m selects app=db, which no Service has, but beside it is Service shop/front, which no monitor selects",
		play(t, inApplications(t, true, monitor("selector: {matchLabels: {app: db}}"))))
}

func TestTheAddressOfAServiceIsFollowedInText(t *testing.T) {
	t.Parallel()
	calls := func(url string) string { return deployment("web", "", "env: [{name: API, value: '"+url+"'}]") }
	api := func(spec string) string {
		return core("Service", "orders", "spec: {selector: {app: web}, ports: [{port: 80}], "+spec+"}")
	}
	const never = ", which nothing creates, but "
	for _, c := range [][2]string{
		{calls("http://orders.shop.svc.cluster.local:80/v1") + api(""), ""},
		{calls("orders.shop.svc:8080") + api(""), "web needs Service shop/orders, which comes with u0 but lacks the port 8080"},
		{calls("orders.shop.svc:8080") + api("clusterIP: None"), ""},
		{calls("orders-0.orders.shop.svc:8080") + api(""), ""},
		{calls("orders.shop.svc.example.com:8080") + api(""), ""},
		{calls("me@orders.far.svc") + api(""), "web needs Service far/orders" + never + "u0 puts one of that name into the namespace shop"},
		{calls("orders-api.shop.svc") + api(""), "web needs Service shop/orders-api" + never + "beside it is Service shop/orders, which nothing uses"},
		{calls("orders-api.shop.svc") + api("") + treetest.Object("example.com/v1", "Database", "db", ""), ""},
		{calls("Host=orders.shop.svc:80,orders.shop.svc:81;a=b") + api(""), "web needs Service shop/orders, which comes with u0 but lacks the port 81"},
		{calls("orders.shop.svc # order.shop.svc") + api(""), ""},
		{calls("billing.shop.svc") + api(""), ""},
		{core("ConfigMap", "c", `data: {a: "# order.shop.svc\nurl: orders.shop.svc"}`) + api(""), ""},
		{core("ConfigMap", "c", `data: {a: "url: order.shop.svc"}`) + api(""), "c needs Service shop/order" + never + "u0 has one with the similar name orders"},
	} {
		assert.Equal(t, c[1], play(t, inApplications(t, true, c[0])), c[0])
	}
}

func TestATLSSecretMayComeOfACertificateOrOfAnAnnotation(t *testing.T) {
	t.Parallel()
	certificate := treetest.Object("cert-manager.io/v1", "Certificate", "c", "spec: {secretName: shop-tls}")
	ingress := func(annotations string) string {
		return treetest.Object("networking.k8s.io/v1", "Ingress", "door, annotations: {"+annotations+"}", "spec: {tls: [{secretName: first}, {secretName: shop.tls}]}")
	}
	assert.Equal(t, "door needs Secret shop/shop.tls, which nothing creates, but u0 has one with the similar name shop-tls", play(t, inApplications(t, true, ingress("")+certificate)))
	assert.Empty(t, play(t, inApplications(t, true, ingress("cert-manager.io/cluster-issuer: acme")+certificate)))
	assert.Empty(t, play(t, inApplications(t, true, ingress(""))))
}

func TestAnIssuerThatOnlyOneComponentNamesIsSuspect(t *testing.T) {
	t.Parallel()
	issuer := treetest.Object("cert-manager.io/v1", "ClusterIssuer", "acme", "")
	from := func(name, issuer string) string {
		return treetest.Object("cert-manager.io/v1", "Certificate", name, "spec: {secretName: "+name+", issuerRef: {kind: ClusterIssuer, name: "+issuer+"}}")
	}
	usual := []string{issuer, from("a", "acme"), from("b", "acme"), from("c", "acme")}
	odd := func(texts ...string) string {
		return play(t, inApplications(t, true, append(texts, from("odd", "cloud"))...))
	}
	assert.Equal(t, "odd needs ClusterIssuer cloud, which nothing creates, but others use ClusterIssuer acme", odd(usual...))
	assert.Empty(t, odd(append(usual, from("d", "cloud"))...), "two agree on it")
	assert.Empty(t, odd(usual[:3]...), "too few use the other")
}
