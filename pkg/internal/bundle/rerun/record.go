package rerun

import (
	"context"
	"slices"

	"github.com/aicr-bundler/aicr/pkg/internal/address"
	"github.com/aicr-bundler/aicr/pkg/internal/bundle/deploy"
	"github.com/aicr-bundler/aicr/pkg/internal/config/settings"
	"github.com/aicr-bundler/aicr/pkg/internal/redact"
	"github.com/aicr-bundler/aicr/pkg/internal/source/record"
)

// withheld stands for a value that a message would mask.
const withheld = "VALUE"

// Records returns, by the folder of each selected cluster, the settings for its provenance.
//
// They are the same whether all settings are typed or all are in a file. Only a flag beside a file is marked.
func (r Run) Records(ctx context.Context) map[string][]record.Setting {
	records := map[string][]record.Setting{}
	for _, s := range r.scopes(ctx) {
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
	return recorded
}

func settingOf(item settings.Item) record.Setting {
	if item.IsValue() && !redact.IsHarmless(item.Subject, item.Value) {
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

func (d Deployer) ignores(flag string) bool {
	isIt := func(other deploy.Flag) bool { return other.Name == flag }
	return slices.ContainsFunc(d.All, isIt) && !slices.ContainsFunc(d.Reads, isIt)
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
