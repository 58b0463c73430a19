package helmchart

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyANameThatIsVeryNearIsMisspelt(t *testing.T) {
	t.Parallel()
	for names, want := range map[[2]string]bool{
		{"replicaCnt", "replicaCount"}: true, {"nodeselector", "nodeSelector"}: true, {"tga", "tag"}: true, {"envs", "env"}: true, {"prt", "port"}: true,
		{"podSecurityContext", "securityContext"}: false, {"gpu", "cpu"}: false, {"host", "port"}: false, {"ip", "id"}: false, {"a", ""}: false,
	} {
		assert.Equal(t, want, UnknownValue{Path: []string{"a", names[0]}, Nearest: names[1]}.IsMisspelt(), names)
	}
}
