package rerun

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/bundler/localformat"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/plan"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// values returns the settings that the bundle's values and manifests show, and the new ones lack. A path to which the
// registry lets a flag write shows that flag. Any other difference shows --set.
func (e evidence) values() (items []settings.Item) {
	var ofEither []settings.Item
	hasFolder := map[string]bool{}
	for _, folder := range e.bundle.Folders {
		hasFolder[folder.Component] = true
		component, _ := e.cluster.Find(folder.Component) // each folder is a component's
		if dir, existed := e.dirs[folder.Name]; existed && folder.Files.Has(localformat.ValuesFile) {
			if old, now, differ := e.read(dir, folder, localformat.ValuesFile); differ {
				own, shared := e.atFlagPaths(component, old, now)
				items, ofEither = slices.Concat(items, own, e.atOtherPaths(component, old, now)), append(ofEither, shared...)
			}
		} else if existed {
			items = append(items, e.inManifests(component, dir, folder)...)
		}
	}
	ofEither = slices.DeleteFunc(ofEither, func(item settings.Item) bool {
		return slices.ContainsFunc(items, func(sure settings.Item) bool { return sure.Value == item.Value && !sure.IsValue() })
	})
	for _, component := range e.cluster.Components {
		hadFolder := e.dirs[component.Name] != ""
		if e.showsSet(hadFolder) && hadFolder != hasFolder[component.Name] && hadFolder != component.Enabled {
			items = append(items, settings.Item{Flag: "set", Subject: component.Name + ":enabled", Value: strconv.FormatBool(hadFolder)})
		}
	}
	return append(items, ofEither...)
}

// showsSet reports whether a difference is taken for a forgotten --set. Once the inputs have been edited, nothing tells, and
// only one that takes something away is. A bundle of AICR's has no hashes of its inputs, and so shows none.
func (e evidence) showsSet(takesAway bool) bool {
	return !e.isEdited || (takesAway && (len(e.Inputs) > 0 || e.PinsLost))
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

// atFlagPaths returns apart what is lost at a path to which the flags of both classes of nodes write, and may be of either.
func (e evidence) atFlagPaths(component *plan.Component, old, now *values.Value) (own, shared []settings.Item) {
	paths := component.FlagPaths()
	flags := slices.Sorted(maps.Keys(paths))
	for _, flag := range flags {
		for _, dotted := range paths[flag] {
			lost := e.lost(flag, old.Get(values.Dotted(dotted)), now.Get(values.Dotted(dotted)))
			rival := slices.IndexFunc(flags, func(other string) bool { return other != flag && slices.Contains(paths[other], dotted) })
			if rival < 0 || !strings.Contains(flag, "-node-") {
				own = append(own, lost...)
			} else if !e.gives(flag) || e.gives(flags[rival]) {
				shared = append(shared, lost...)
			}
		}
	}
	return own, shared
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
	files := settings.Item{Flag: "values", Subject: component.Name}
	if len(concerning(e.given, files)) < len(concerning(e.inputs(), files)) && !e.run.Drops.Has(files) && !e.findsItsValuesElsewhere(e.scope, component.Name) {
		return nil // the missing file stops the run, and may explain all
	}
	stated, flagPaths := e.cluster.Stated(component), slices.Concat(slices.Collect(maps.Values(component.FlagPaths()))...)
	// Where this run writes over its files, it names a new value.
	isLost := func(at values.Path) bool {
		return textOf(old.Get(at)) != textOf(now.Get(at)) && textOf(now.Get(at)) == textOf(stated.Get(at)) && !e.mayBeRelocated(at, old.Get(at)) &&
			!slices.ContainsFunc(flagPaths, func(dotted string) bool { return values.Dotted(dotted).Overlaps(at) })
	}
	for at, value := range old.Leaves() {
		// To a recipe of aicr.run a null removes its key, where the first release kept it.
		takesAway := now.Get(at) == nil || (textOf(value) == "true" && textOf(now.Get(at)) == "false")
		if e.showsSet(takesAway) && isLost(at) && len(at) > 0 && (!value.IsNull() || !e.cluster.Rules.Derives) {
			items = append(items, settings.ValueItem("set", component.Name+":"+at.String(), value))
		}
	}
	for at := range now.Leaves() {
		if obstacle, _ := old.Obstacle(at); e.showsSet(false) && old.Get(at) == nil && obstacle == nil && isLost(at) && len(at) > 0 {
			items = append(items, settings.ValueItem("unset", component.Name+":"+at.String(), nil))
		}
	}
	setFiles := e.inputs()
	return slices.DeleteFunc(items, func(item settings.Item) bool { return len(concerning(setFiles, item)) > 0 })
}

// mayBeRelocated reports whether an image mirror may have written the value. The new ones get theirs only once the charts are fetched.
func (e evidence) mayBeRelocated(at values.Path, value *values.Value) bool {
	for _, moved := range e.Images {
		if host, _, _ := strings.Cut(moved.Image, "/"); strings.Contains(textOf(value), host) {
			return true
		}
	}
	return len(e.Images) > 0 && namesImage.MatchString(at.String())
}

var namesImage = regexp.MustCompile(`(?i)image|registry|repository`)

// inManifests goes by Kubernetes' own names, since the values that a template read are not in the bundle.
func (e evidence) inManifests(component *plan.Component, dir string, folder localformat.Folder) (items []settings.Item) {
	flags := slices.Sorted(maps.Keys(component.FlagPaths()))
	hasOwnValues := slices.ContainsFunc(e.given, func(item settings.Item) bool {
		name, isForOne := componentOf(item)
		return isForOne && name == component.Name
	})
	// With the same inputs and no values of its own, only a flag can have changed the component's manifests.
	showsFlag := !e.isEdited && !hasOwnValues && folder.Name == component.Name && len(component.ManifestFiles) > 0
	notGiven := slices.DeleteFunc(slices.Clone(flags), func(flag string) bool { return e.gives(flag) || strings.Contains(flag, "-node-") })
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
			} else if showsFlag && now.Get(at) == nil && len(notGiven) > 0 {
				items = append(items, settings.Item{Flag: notGiven[0], Value: withheld})
			} else if showsFlag && !slices.ContainsFunc(flags, e.gives) {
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
