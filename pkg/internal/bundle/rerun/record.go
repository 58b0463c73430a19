package rerun

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/redact"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// withheld stands for a value that a message would mask.
const withheld = "VALUE"

// Records returns, by the folder of each selected cluster, the settings for its provenance.
// The top of a site has those that shape its root, which outlives each cluster's folder.
//
// They are the same whether all settings are typed or all are in a file. Only a flag beside a file is marked.
func (r Run) Records() map[string][]record.Setting {
	records := map[string][]record.Setting{}
	for i, s := range r.scopes() {
		if i == 0 && s.cluster.Entry != nil {
			records["."] = slices.DeleteFunc(s.record(), func(setting record.Setting) bool {
				return setting.Flag == "plain-http" || !r.Deployer.knows(setting.Flag)
			})
		}
		if s.cluster.Selected {
			records[s.cluster.Dir] = s.record()
		}
	}
	return records
}

func (s scope) record() (recorded []record.Setting) {
	for i, item := range s.given {
		isOverridden := !item.IsOneOfMany() && slices.ContainsFunc(s.given[i+1:], func(later settings.Item) bool { return later.Flag == item.Flag && later.Subject == item.Subject })
		if isOverridden || !s.bearsOnBundle(item) {
			continue
		}
		setting := settingOf(item)
		if setting.Over = s.statedDigest(item); s.isUnsaved(item) {
			setting.Unsaved = s.savedDigest(item)
		}
		winsOverFile := setting.Unsaved != "" && len(concerning(s.saved, item)) > 0
		if !s.run.Deployer.isDefault(item) || (setting.Over != "" && !s.followsFromName(item)) || winsOverFile {
			recorded = append(recorded, setting)
		}
	}
	return sorted(recorded)
}

// sorted keeps the order in which flags were typed out of the record, where it has no effect.
func sorted(recorded []record.Setting) []record.Setting {
	key := func(setting record.Setting) string {
		if strings.HasSuffix(setting.Flag, "-selector") {
			return setting.Value
		}
		return setting.Subject
	}
	first := map[string]int{}
	for i, setting := range slices.Backward(recorded) {
		first[setting.Flag] = i
	}
	slices.SortStableFunc(recorded, func(a, b record.Setting) int { return cmp.Or(first[a.Flag]-first[b.Flag], cmp.Compare(key(a), key(b))) })
	return recorded
}

func settingOf(item settings.Item) record.Setting {
	if item.IsValue() && (!redact.IsHarmless(item.Subject, item.Value) || item.HoldsCredential()) {
		item.Value = withheld
	}
	return record.Setting{Flag: item.Flag, Subject: item.Subject, Value: item.Value}
}

func itemOf(setting record.Setting) settings.Item {
	return settings.Item{Flag: setting.Flag, Subject: setting.Subject, Value: setting.Value}
}

// isUnsaved reports whether the item is typed beside a settings file that lacks it.
func (s scope) isUnsaved(item settings.Item) bool {
	isLacking := func(typed settings.Item) bool { return !slices.Contains(s.saved, typed) }
	if item.IsOneOfMany() {
		return s.run.Origin.File != "" && isLacking(item)
	}
	return s.run.Origin.File != "" && slices.ContainsFunc(concerning(s.typed, item), isLacking)
}

// bearsOnBundle is false for a setting that only says how this machine reaches a source, or that the deployer does not read.
func (s scope) bearsOnBundle(item settings.Item) bool {
	switch {
	case item.Flag == "deployer" || s.run.Deployer.ignores(item.Flag): // the provenance has a field for the first
		return false
	case item.Flag == "repo" || item.Flag == "revision":
		return !s.run.IsArtifact // its digest is the same whether these are given, or follow from where it is pushed
	case item.Flag == "chart-mirror":
		return s.hasUpstream(item.Value)
	case item.Flag == "plain-http":
		return s.hasUpstream(address.OCIScheme)
	}
	return true
}

// knows reports whether a flag is one of those that only some deployers read.
func (d Deployer) knows(flag string) bool {
	return slices.ContainsFunc(d.All, func(other deploy.Flag) bool { return other.Name == flag })
}

func (d Deployer) ignores(flag string) bool {
	return d.knows(flag) && !slices.ContainsFunc(d.Reads, func(other deploy.Flag) bool { return other.Name == flag })
}

func (d Deployer) isDefault(item settings.Item) bool {
	return slices.ContainsFunc(d.All, func(flag deploy.Flag) bool { return flag.Name == item.Flag && flag.Default == item.Value })
}

// has reports whether the deployer gets that very value in this run.
func (d Deployer) has(item settings.Item) bool {
	return slices.ContainsFunc(d.Reads, func(flag deploy.Flag) bool {
		return flag.Name == item.Flag && (flag.Value == item.Value || (flag.Value == "" && flag.Default == item.Value))
	})
}
