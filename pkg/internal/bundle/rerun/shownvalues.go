package rerun

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// values returns the settings that the bundle's values and manifests show, and the new ones lack. A path to which the
// registry lets a flag write shows that flag. Any other difference shows --set, if the inputs have not changed.
func (e evidence) values() (items []settings.Item) {
	hasFolder := map[string]bool{}
	for _, folder := range e.bundle.Folders {
		hasFolder[folder.Component] = true
		component, _ := e.cluster.Find(folder.Component) // each folder is a component's
		if dir, existed := e.dirs[folder.Name]; existed && folder.Files.Has(localformat.ValuesFile) {
			if old, now, differ := e.read(dir, folder, localformat.ValuesFile); differ {
				items = slices.Concat(items, e.atFlagPaths(component, old, now), e.atOtherPaths(component, old, now))
			}
		} else if existed {
			items = append(items, e.inManifests(component, dir, folder)...)
		}
	}
	for _, component := range e.cluster.Components {
		hadFolder := e.dirs[component.Name] != ""
		if !e.isEdited && hadFolder != hasFolder[component.Name] && hadFolder != component.Enabled {
			items = append(items, settings.Item{Flag: "set", Subject: component.Name + ":enabled", Value: map[bool]string{true: "true", false: "false"}[hadFolder]})
		}
	}
	return items
}

// read returns one file of a folder as it was and as it is to be, unless they are the same or the old one is damaged.
func (e evidence) read(dir string, folder localformat.Folder, name string) (old, now *values.Value, differ bool) {
	text, err := fs.ReadFile(e.files, path.Join(dir, name))
	if text = yamldoc.Normalize(text); err != nil || bytes.Equal(text, folder.Files[name].Data) {
		return nil, nil, false
	}
	old, oldErr := values.Parse(name, text, false)
	now, nowErr := values.Parse(name, folder.Files[name].Data, false)
	return old, now, oldErr == nil && nowErr == nil
}

func (e evidence) atFlagPaths(component *plan.Component, old, now *values.Value) (items []settings.Item) {
	paths := component.FlagPaths()
	for _, flag := range slices.Sorted(maps.Keys(paths)) {
		for _, dotted := range paths[flag] {
			// Of two flags that write to one path, the lost item is taken for that of the one which is not given.
			isOthers := slices.ContainsFunc(slices.Collect(maps.Keys(paths)), func(other string) bool {
				return e.gives(flag) && !e.gives(other) && slices.Contains(paths[other], dotted) && strings.Contains(flag, "-node-")
			})
			if !isOthers {
				items = append(items, e.lost(flag, old.Get(values.Dotted(dotted)), now.Get(values.Dotted(dotted)))...)
			}
		}
	}
	return items
}

func (e evidence) gives(flag string) bool {
	return len(concerning(slices.Concat(e.given, e.inSite()), settings.Item{Flag: flag})) > 0
}

// lost returns the items of a flag that old has and now lacks, with those that the run still gives, so that they do not look new.
func (e evidence) lost(flag string, old, now *values.Value) (items []settings.Item) {
	before, after := asTyped(old), asTyped(now)
	if !slices.ContainsFunc(before, func(text string) bool { return !slices.Contains(after, text) }) {
		return nil
	}
	for _, text := range before {
		if item := (settings.Item{Flag: flag, Value: text}); !slices.Contains(after, text) || slices.Contains(e.given, item) {
			items = append(items, item)
		}
	}
	return items
}

// asTyped returns the values of the flag that wrote v: labels, taints, series, namespaces or one text.
func asTyped(v *values.Value) (typed []string) {
	switch key, effect := v.Field("key").Text(), v.Field("effect").Text(); {
	case v.IsScalar():
		return []string{v.Text()}
	case v.Field("regex") != nil:
		series := strings.TrimSuffix(strings.TrimPrefix(v.Field("regex").Text(), "^(?:"), ")$")
		return slices.DeleteFunc(strings.Split(strings.TrimSuffix(strings.TrimPrefix(series, "(?:"), ")"), ")|(?:"), func(s string) bool { return s == "" })
	case key == "kubernetes.io/metadata.name":
		return asTyped(v.Field("values"))
	case v.Field("values") != nil:
		return []string{key + "=" + strings.Join(asTyped(v.Field("values")), "|")}
	case v.Field("operator").Text() == "Exists" && key+effect == "":
		return []string{"*"}
	case v.Field("operator") != nil || effect != "":
		return []string{strings.TrimSuffix(key+"="+v.Field("value").Text(), "=") + ":" + effect}
	case v.Field("metricRelabelings") != nil:
		return asTyped(v.Field("metricRelabelings"))
	}
	for _, item := range v.Items() {
		typed = append(typed, asTyped(item)...)
	}
	for label, value := range v.Fields() {
		if value.IsScalar() {
			typed = append(typed, label+"="+value.Text())
		} else {
			typed = append(typed, asTyped(value)...)
		}
	}
	return typed
}

func (e evidence) atOtherPaths(component *plan.Component, old, now *values.Value) (items []settings.Item) {
	if e.isEdited || len(e.ownFiles(component)) < len(concerning(e.inputs(), settings.Item{Flag: "values", Subject: component.Name})) {
		return nil
	}
	stated, flagPaths := e.cluster.Stated(component), slices.Concat(slices.Collect(maps.Values(component.FlagPaths()))...)
	// Where this run writes over its files, it names a new value.
	isLost := func(at values.Path) bool {
		return textOf(old.Get(at)) != textOf(now.Get(at)) && textOf(now.Get(at)) == textOf(stated.Get(at)) && !e.mayBeRelocated(at, old.Get(at)) &&
			!slices.ContainsFunc(flagPaths, func(dotted string) bool { return values.Dotted(dotted).Overlaps(at) })
	}
	for at, value := range old.Leaves() {
		// To a recipe of aicr.run a null removes its key, where the first release kept it.
		if isLost(at) && len(at) > 0 && (!value.IsNull() || !e.cluster.Rules.Derives) {
			items = append(items, settings.ValueItem("set", component.Name+":"+at.String(), value))
		}
	}
	for at := range now.Leaves() {
		if obstacle, _ := old.Obstacle(at); old.Get(at) == nil && obstacle == nil && isLost(at) && len(at) > 0 {
			items = append(items, settings.ValueItem("unset", component.Name+":"+at.String(), nil))
		}
	}
	setFiles := e.inputs()
	return slices.DeleteFunc(items, func(item settings.Item) bool { return len(concerning(setFiles, item)) > 0 })
}

func (e evidence) ownFiles(component *plan.Component) []settings.Item {
	return concerning(e.given, settings.Item{Flag: "values", Subject: component.Name})
}

// mayBeRelocated reports whether an image mirror may have written the value. The new ones get theirs only once the charts are fetched.
func (e evidence) mayBeRelocated(at values.Path, value *values.Value) bool {
	for _, moved := range e.Images {
		if host, _, _ := strings.Cut(moved.Image, "/"); strings.Contains(textOf(value), host) {
			return true
		}
	}
	return len(e.Images) > 0 && regexp.MustCompile(`(?i)image|registry|repository`).MatchString(at.String())
}

// inManifests goes by Kubernetes' own names, since the values that a template read are not in the bundle.
func (e evidence) inManifests(component *plan.Component, dir string, folder localformat.Folder) (items []settings.Item) {
	flags := slices.Sorted(maps.Keys(component.FlagPaths()))
	isSet := slices.ContainsFunc(e.given, func(item settings.Item) bool {
		name, _, isForOne := componentOf(item)
		return (isForOne && name == component.Name) || slices.Contains(flags, item.Flag)
	})
	showsSet := !e.isEdited && !isSet && folder.Name == component.Name && len(component.ManifestFiles) > 0
	for _, name := range e.listed {
		file, isTemplate := strings.CutPrefix(name, dir+"/templates/")
		if !isTemplate {
			continue
		}
		old, now, differ := e.read(dir, folder, "templates/"+file)
		for at, value := range old.Leaves() {
			if !differ || textOf(value) == textOf(now.Get(at)) || e.mayBeRelocated(at, value) {
				continue
			}
			if flag, depth := schedulingFlagAt(at, flags); flag != "" {
				items = append(items, e.lost(flag, old.Get(at[:depth]), now.Get(at[:depth]))...)
			} else if showsSet {
				items = append(items, settings.Item{Flag: "set", Subject: component.Name + ":PATH", Value: withheld})
			}
		}
	}
	return items
}

// schedulingFlagAt returns the one of flags that a key on the path is named after, and how deep that key lies.
func schedulingFlagAt(at values.Path, flags []string) (flag string, depth int) {
	for depth := 1; depth <= len(at); depth++ {
		key := strings.ToLower(at[depth-1 : depth].String())
		for _, flag := range flags {
			if _, word, isOfNodes := strings.Cut(flag, "-node-"); isOfNodes && strings.Contains(key, map[string]string{"selector": "nodeselector", "toleration": word}[word]) {
				return flag, depth
			}
		}
	}
	return "", 0
}
