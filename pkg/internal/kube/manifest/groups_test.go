package manifest

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANullCountsInEveryGroupThatIsNotBuiltIn(t *testing.T) {
	for group, isCustom := range map[string]bool{
		"apps": false, "networking.k8s.io": false, "example.com": true, "policy.networking.k8s.io": true, "autoscaling.k8s.io": true,
	} {
		assert.Equal(t, isCustom, HoldsNulls([]byte("{apiVersion: "+group+"/v1, kind: A, metadata: {name: a}, spec: {a: null}}")), group)
	}
}
