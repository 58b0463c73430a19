// Package declared holds what an Application or a Helm release asks for, before anything is fetched or rendered.
package declared

import (
	"github.com/aicr-bundler/aicr/pkg/internal/kube/application"
	"github.com/aicr-bundler/aicr/pkg/internal/kube/apply"
)

// Unit is an Application or a Helm release, as far as it bears on what is deployed.
type Unit struct {
	Name string
	// Project is an Application's.
	Project string
	// Sources are those in effect. IsMultiSource is true if they are given as a list, whose items can lend each other files.
	Sources       []Source
	IsMultiSource bool
	Destination   application.Destination
	Policy        apply.Policy
	// NamespaceMetadata is what its deployer puts on the destination's namespace beforehand.
	NamespaceMetadata application.NamespaceMetadata
	// Unfollowed names the settings, added by hand, that may change what the unit deploys and that the other fields lack.
	Unfollowed []string
	// Digest is equal for units that differ at most in their name.
	Digest string
}

// ArgoCD returns the policy of an Application, and false for a Helm release.
func (u Unit) ArgoCD() (apply.ArgoCD, bool) {
	policy, isApplication := u.Policy.(apply.ArgoCD)
	return policy, isApplication
}

// IsApplication is false for a Helm release.
func (u Unit) IsApplication() bool {
	_, is := u.ArgoCD()
	return is
}
