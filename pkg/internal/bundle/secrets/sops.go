package secrets

import (
	"strings"

	"github.com/aicr-bundler/aicr/pkg/internal/kube/values"
	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamldoc"
)

// CheckNotEncrypted refuses an object that SOPS has encrypted, unless it is
// for an operator that decrypts it on the cluster.
func CheckNotEncrypted(object yamldoc.Place) error {
	if !isCiphertext(yamldoc.Scalar(object.Node, "sops", "mac")) || yamldoc.Scalar(object.Node, "kind") == "SopsSecret" {
		return nil
	}
	return encrypted(object.Position())
}

// CheckValuesNotEncrypted refuses values that come from a file that SOPS has encrypted.
func CheckValuesNotEncrypted(v *values.Value) error {
	if mac := v.Get(values.Keys("sops", "mac")); isCiphertext(mac.Text()) {
		return encrypted(mac.Origin().At)
	}
	return nil
}

func isCiphertext(text string) bool { return strings.HasPrefix(text, "ENC[") }

func encrypted(at problem.Position) error {
	return problem.New(at, "this is encrypted with SOPS, and neither Argo CD nor Helm can decrypt it inside a chart",
		"use an ExternalSecret (External Secrets) or a SealedSecret (Sealed Secrets), which the cluster resolves")
}
