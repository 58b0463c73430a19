package quirks

import (
	"bytes"
	"slices"
)

// Readiness lists the kinds whose health no deployer knows.
type Readiness []ReadyKind

// ReadyKind says that an object of a kind is ready when a field has a value.
type ReadyKind struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Field      string `yaml:"field"`
	Value      string `yaml:"value"`
}

// Made is such an object of a chart. The paths of its conditions are those of the values.
type Made struct {
	Kind   string    `yaml:"kind"`
	Name   string    `yaml:"name"`
	When   Condition `yaml:"when"`
	Unless Condition `yaml:"unless"`
}

// Of returns the row of a kind. An empty apiVersion stands for any.
func (r Readiness) Of(apiVersion, kind string) (ReadyKind, bool) {
	i := slices.IndexFunc(r, func(row ReadyKind) bool {
		return row.Kind == kind && (apiVersion == "" || apiVersion == row.APIVersion)
	})
	if i < 0 {
		return ReadyKind{}, false
	}
	return r[i], true
}

// MayBeIn is false if a text cannot hold an object of these kinds.
func (r Readiness) MayBeIn(text []byte) bool {
	return slices.ContainsFunc(r, func(row ReadyKind) bool { return bytes.Contains(text, []byte(row.APIVersion)) })
}
