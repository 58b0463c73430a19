package diff_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/tree/diff"
	"github.com/aicr-bundler/aicr/pkg/internal/tree/treetest"
)

const (
	spared    = "annotations: {argocd.argoproj.io/sync-options: 'Prune=false,Delete=false'}"
	claimsToo = "volumeClaimTemplates: [{metadata: {name: data}}], persistentVolumeClaimRetentionPolicy: "
)

// bothSides splits files in which «old|new» marks what changes. A file that is empty on a side is not there.
func bothSides(files treetest.Files) (old, current treetest.Files) {
	marked := regexp.MustCompile(`«([^|]*)\|([^»]*)»`)
	old, current = treetest.Files{}, treetest.Files{}
	for name, text := range files {
		for part, side := range map[string]treetest.Files{"$1": old, "$2": current} {
			if text := marked.ReplaceAllString(text, part); text != "" {
				side[name] = text
			}
		}
	}
	return old, current
}

func gone(text string) string { return "«" + text + "|»" }

// child prunes, and reads the folder m.
func child(name, metadata string) string {
	return treetest.App{Name: name, Path: "m", Metadata: metadata, Spec: pruning}.YAML()
}

// below is a root that prunes, with children that read objects.
func below(children, objects string) treetest.Files {
	files := state(treetest.App{}, objects)
	files["apps/all.yaml"] += children
	return files
}

func listSet(name, application, spec string) string {
	return treetest.Object("argoproj.io/v1alpha1", "ApplicationSet", name, fmt.Sprintf(
		"spec: {generators: [{list: {elements: [{name: %s}]}}], template: {metadata: {name: '{{name}}'}, "+
			"spec: {destination: {name: in-cluster, namespace: shop}, source: {repoURL: %q, path: m}, %s}}, %s}", application, treetest.Repo, pruning, spec))
}

func claim(metadata, spec string) string {
	return treetest.Object("v1", "PersistentVolumeClaim", "data, "+metadata, "spec: {"+spec+"}")
}

func deleteHook(kind, hooks string) string {
	return treetest.Object(map[string]string{"Job": "batch/v1", "ServiceAccount": "v1"}[kind], kind, "cleanup, annotations: {helm.sh/hook: '"+hooks+"'}", "")
}

// hazardsOfRemoval returns each as its name and Application.
func hazardsOfRemoval(t *testing.T, report *diff.Report) string {
	t.Helper()
	var found []string
	for _, hazard := range report.Hazards {
		assert.NotEmpty(t, hazard.Remedy)
		if hazard.Name != "manual" {
			found = append(found, hazard.Name+" "+hazard.Application)
		}
	}
	return strings.Join(found, ", ")
}

func removedNames(report *diff.Report) (names []string) {
	for _, change := range report.Changes {
		if change.Action == diff.Removed {
			names = append(names, change.Object.Name)
		}
	}
	slices.Sort(names)
	return names
}

func TestDataThatOneApplicationDeletes(t *testing.T) {
	t.Parallel()
	volume := func(spec string) string { return treetest.Object("v1", "PersistentVolume", "disk", "spec: {"+spec+"}") }
	class := func(metadata, policy string) string {
		return treetest.Object("storage.k8s.io/v1", "StorageClass", "fast, "+metadata, "reclaimPolicy: "+policy)
	}
	set := func(metadata, spec string) string {
		return treetest.Object("apps/v1", "StatefulSet", "db, "+metadata, "spec: {"+spec+"}")
	}
	namespace, syncs := gone(treetest.Object("v1", "Namespace", "shop", "")), treetest.ConfigMap("«a|b»")
	const hook, forced = "annotations: {helm.sh/hook: pre-install", "annotations: {argocd.argoproj.io/sync-options: 'Force=true"
	for name, c := range map[string]struct{ objects, want string }{
		"pruned":                   {gone(claim("", "")), "data a"},
		"two at once":              {gone(claim("", "") + volume("persistentVolumeReclaimPolicy: Delete")), "data a"},
		"spared":                   {gone(claim(spared, "")), ""},
		"spared too late":          {claim("namespace: «a|b», «|"+spared+"»", ""), "data a"},
		"its class retains":        {class("", "Retain") + gone(claim("", "storageClassName: fast")), ""},
		"the default retains":      {class("annotations: {storageclass.kubernetes.io/is-default-class: 'true'}", "Retain") + gone(claim("", "")), ""},
		"another class retains":    {class("", "Retain") + gone(claim("", "")), "data a"},
		"its volume retains":       {gone(volume("") + claim("", "volumeName: disk")), ""},
		"its volume is reserved":   {volume("claimRef: {namespace: shop, name: data}") + gone(claim("", "")), ""},
		"retained too late":        {volume("persistentVolumeReclaimPolicy: «Delete|Retain»") + gone(claim("", "volumeName: disk")), "data a"},
		"no longer retained":       {volume("persistentVolumeReclaimPolicy: «Retain|Delete»") + gone(claim("", "volumeName: disk")), "data a"},
		"spared in a namespace":    {namespace + claim(spared, ""), "namespace a, data a"},
		"claims in a namespace":    {namespace + set("", claimsToo+"{}"), "namespace a, data a"},
		"in another namespace":     {namespace + claim("namespace: other", ""), "namespace a"},
		"forced":                   {claim(forced+"'}", "storageClassName: «a|b»"), "recreate a, data a"},
		"force is not needed":      {claim(forced+"'}, labels: {a: «a|b»}", ""), ""},
		"replaced at each sync":    {claim(forced+",Replace=true'}", "") + syncs, "data a"},
		"hook":                     {claim(hook+"}", "") + syncs, "data a"},
		"hook without a sync":      {claim(hook+"}, labels: {a: «a|b»}", ""), ""},
		"hook for scratch":         {claim(hook+", helm.sh/hook-delete-policy: hook-succeeded}", "") + syncs, ""},
		"becomes a hook":           {claim("«|"+hook+"}»", ""), "data a"},
		"claims stay":              {gone(set("", claimsToo+"{whenScaled: Delete}")), ""},
		"claims go":                {gone(set("", claimsToo+"{whenDeleted: Delete}")), "data a"},
		"no claims":                {gone(set("", "persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}")), ""},
		"claims go when recreated": {set(forced+"'}", "serviceName: «a|b», "+claimsToo+"{whenDeleted: Delete}"), "recreate a, data a"},
		"scaled down":              {set("", "«replicas: 2, |»"+claimsToo+"{whenScaled: Delete}"), "data a"},
		"renumbered":               {set("", "«|ordinals: {start: 1}, »"+claimsToo+"{whenScaled: Delete}"), "data a"},
		"scaled up":                {set("", "replicas: «2|3», "+claimsToo+"{whenScaled: Delete}"), ""},
		"scaled down and retained": {set("", "replicas: «3|2», "+claimsToo+"{whenScaled: «Delete|Retain»}"), ""},
		"Prometheus": {gone(treetest.Object("monitoring.coreos.com/v1", "Prometheus", "a",
			"spec: {storage: {volumeClaimTemplate: {spec: {}}}, persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete}}")), "data a"},
	} {
		old, current := bothSides(below(child("a", ""), c.objects))
		assert.Equal(t, c.want, hazardsOfRemoval(t, compare(t, old, current)), name)
	}
}

func TestHazardsOfAnApplicationThatGoes(t *testing.T) {
	t.Parallel()
	data, hook := claim("", ""), deleteHook("Job", "post-delete")
	withRoot := func(root treetest.App, children, objects string) treetest.Files {
		root.Path = "apps"
		return below(children, objects).With(treetest.Files{"root.yaml": root.YAML()})
	}
	parent := func(name string) string { return treetest.App{Name: name, Path: "parent", Spec: pruning}.YAML() }
	second := func(first, other string) treetest.Files {
		return below(parent("second")+first, data).With(treetest.Files{"parent/all.yaml": treetest.ConfigMap("second") + other})
	}
	sharing := func(children, objects string) treetest.Files {
		return below(children, objects).With(treetest.Files{"n/all.yaml": objects})
	}
	rival, namespace := treetest.App{Name: "b", Path: "n"}.YAML(), treetest.Object("v1", "Namespace", "models", "")
	for name, c := range map[string]struct {
		files      treetest.Files
		want, says string
	}{
		"without cascade":       {files: below(gone(child("a", "")), data)},
		"with cascade":          {below(gone(child("a", cascade)), data), "data a", "shop/data will be deleted, since the Application is deleted with cascade"},
		"kept by Helm's policy": {files: below(gone(child("a", cascade)), claim("annotations: {helm.sh/resource-policy: keep}", ""))},
		"renamed":               {files: below(child("«a|b»", ""), data)},
		"renamed with cascade":  {below(child("«a|b»", cascade), data), "recreate b, data a", "shop/data can be deleted"},
		"cascade ends too late": {files: below(child("«a|b»", gone(cascade)), data), want: "recreate b, data a"},
		"renamed and spared":    {files: below(child("«a|b»", cascade), claim(spared, "")), want: "recreate b"},
		"to another parent":     {files: second(gone(child("a", cascade)), "«|"+child("a", cascade)+"»"), want: "recreate second, data a"},
		"moved without cascade": {files: second(gone(child("a", "")), "«|"+child("a", "")+"»")},

		"hook":                 {below(gone(child("a", "")), hook+deleteHook("ServiceAccount", "post-delete")), "hook a", "cascade: Job shop/cleanup\n"},
		"hook of a renamed":    {files: below(child("«a|b»", ""), deleteHook("Job", "post-install,pre-delete")), want: "hook a"},
		"hook without files":   {below(gone(child("a", "")), "").With(treetest.Files{"m/all.yaml": gone(hook)}), "hook a", "the deletion hangs"},
		"hook that is no Pod":  {files: below(gone(child("a", "")), deleteHook("ServiceAccount", "pre-delete"))},
		"hook is turned off":   {files: below(child("a", ""), gone(hook))},
		"hook is never called": {files: below(gone(child("a", spared)), hook)},

		"parent does not prune": {withRoot(treetest.App{Name: "root"}, child("«a|b»", ""), hook), "hook a, orphan a", "once you prune or delete"},
		"parent is renamed": {
			below(treetest.App{Name: "«p|q»", Path: "«p|q»", Spec: pruning}.YAML(), "").With(treetest.Files{
				"p/all.yaml": gone(child("p-a", "") + parent("p-b")), "q/all.yaml": "«|" + child("q-a", "") + parent("q-b") + "»", "parent/all.yaml": data,
			}), "orphan p", "2 old Applications (p-a, p-b) for objects that pass to q-a, q-b",
		},
		"old one does not sync":  {files: below(treetest.App{Name: "«a|b»", Path: "m", Metadata: spared}.YAML(), "")},
		"root is renamed":        {files: withRoot(treetest.App{Name: "«r|s»", Spec: pruning}, child("a", cascade), data), want: "orphan r"},
		"cascading root renamed": {files: withRoot(treetest.App{Name: "«r|s»", Metadata: cascade, Spec: pruning}, child("a", cascade), data), want: "recreate s, data a, orphan r"},

		"set goes":                {files: below(gone(listSet("s", "a", "")), data), want: "data a"},
		"set preserves":           {files: below(gone(listSet("s", "a", "syncPolicy: {preserveResourcesOnDeletion: true}")), data+hook), want: "hook a"},
		"set deletes none":        {files: below(listSet("s", "«a|b»", "syncPolicy: {applicationsSync: create-update}"), data), want: "orphan a"},
		"set renames":             {below(listSet("s", "«a|b»", ""), data), "recreate b, data a", "preserveResourcesOnDeletion"},
		"set is renamed":          {files: below(listSet("«s|t»", "a", ""), data), want: "recreate a, data a"},
		"set changes":             {files: below(listSet("s", "a", "«|goTemplate: false»"), data)},
		"set to another parent":   {files: second(gone(listSet("s", "a", "")), "«|"+listSet("s", "a", "")+"»"), want: "recreate second, data a"},
		"set gets a twin":         {files: below(listSet("s", "a", "")+"«|"+listSet("s", "b", "")+"»", data), want: "recreate b, data a"},
		"set gets a first twin":   {files: below("«|"+listSet("s", "b", "")+"»"+listSet("s", "a", ""), data)},
		"set gets a distant twin": {second(listSet("s", "a", ""), "«|"+listSet("s", "b", "")+"»"), "recreate a, data a", "gets a second definition"},

		"first of two holders": {sharing(gone(child("a", cascade))+rival, namespace), "namespace a", "b still wants it"},
		"last of two holders":  {files: sharing(gone(child("c", cascade))+rival, namespace), want: "namespace c"},
		"shared claim":         {sharing(gone(child("a", cascade))+rival, data), "recreate b, data a", "it shares 1 object with a"},
		"shared and spared":    {files: sharing(gone(child("a", cascade))+rival, claim(spared, ""))},
	} {
		old, current := bothSides(c.files)
		report := compare(t, old, current)
		assert.Equal(t, c.want, hazardsOfRemoval(t, report), name)
		said := ""
		for _, hazard := range report.Hazards {
			said += hazard.Message + "\n" + hazard.Remedy + "\n"
		}
		assert.Contains(t, said, c.says, name)
		assert.False(t, slices.ContainsFunc(report.Changes, func(c diff.Change) bool { return c.Object.Name == "cleanup" && c.Action == diff.Left }), name)
	}
}

func TestOnlyWhatGoesIsCalledRemoved(t *testing.T) {
	t.Parallel()
	crd, resource := treetest.CRD("A", "Cluster", ""), treetest.Object("example.com/v1", "A", "resource", "")
	asking := treetest.Chart("asks", `{{ if .Capabilities.APIVersions.Has "example.com/v1" }}`+"\n"+resource+"{{ end }}\n"+treetest.ConfigMap("asks"))
	root := func(name, path string) string { return treetest.App{Name: name, Path: path, Spec: pruning}.YAML() }
	inWave := func(name, wave, options string) string {
		return treetest.ConfigMap(name + ", annotations: {argocd.argoproj.io/sync-wave: '" + wave + "', argocd.argoproj.io/sync-options: '" + options + "'}")
	}
	waiting := inWave("first", "2", "") + inWave("confirmed", "1", "Prune=confirm") + inWave("beside-it", "1", "") + inWave("later", "0", "") + inWave("last", "3", "PruneLast=true")
	whole := below(child("a", cascade), claim("", ""))
	for name, c := range map[string]struct {
		files treetest.Files
		want  []string
	}{
		"a CRD leaves":          {files: below(child("a", ""), gone(crd)+resource)},
		"a CRD comes":           {files: below(child("a", ""), "«|"+crd+"»"+resource)},
		"a chart asks for it":   {files: below(child("a", "")+root("asks", "asks"), gone(crd)).With(asking)},
		"a root breaks":         {files: whole.With(treetest.Files{"root.yaml": whole["root.yaml"] + "«|  : [»"})},
		"a child's file breaks": {files: whole.With(treetest.Files{"apps/all.yaml": whole["apps/all.yaml"] + "«|  : [»"})},
		"a kind is misspelt":    {files: whole.With(treetest.Files{"apps/all.yaml": strings.Replace(whole["apps/all.yaml"], "Application", "«Application|Appliation»", 1)})},
		"pruning waits":         {below(child("a", ""), gone(waiting)), []string{"first"}},
		"a cascade waits":       {below(gone(child("a", cascade)), waiting), []string{"a"}},
		"one root for another":  {files: treetest.Files{"root.yaml": root("«a|b»", "«a|b»"), "a/all.yaml": treetest.ConfigMap("a"), "b/all.yaml": treetest.ConfigMap("b")}},
		"an old root prunes":    {treetest.Files{"root.yaml": root("«a|b»", "m"), "m/all.yaml": treetest.ConfigMap("stays") + gone(treetest.ConfigMap("goes"))}, []string{"goes"}},
		"one of two in a file":  {files: below(child("a", ""), gone(treetest.ConfigMap("stays")))},
	} {
		old, current := bothSides(c.files)
		changes := treetest.Changes(t, old, current)
		report, err := diff.Compare(t.Context(), changes.Before, changes.After, changes.Skewed, treetest.Disruptions(t))
		require.NoError(t, err)
		assert.Equal(t, c.want, removedNames(report), name)
		assert.False(t, report.Has([]string{"data", "recreate"}), name)
	}
}

func TestAChangeShowsInWhicheverHolderMakesIt(t *testing.T) {
	t.Parallel()
	shared := func(value string) string { return treetest.Object("v1", "ConfigMap", "shared", "data: {a: "+value+"}") }
	for _, name := range []string{"a", "c"} {
		files := below(child(name, "")+treetest.App{Name: "b", Path: "n"}.YAML(), shared("«old|new»")).With(treetest.Files{"n/all.yaml": shared("old")})
		old, current := bothSides(files)
		if changes := compare(t, old, current).Changes; assert.Len(t, changes, 1, name) {
			assert.Equal(t, [2]string{name, ""}, [2]string{changes[0].Application, changes[0].MovedFrom})
		}
	}
}
