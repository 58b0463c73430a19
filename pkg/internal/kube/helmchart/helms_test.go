package helmchart

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAClusterOffersTheAPIsOfItsOwnVersion(t *testing.T) {
	for api, since := range map[string]string{
		"resource.k8s.io/v1/DeviceClass":                          "1.34",
		"admissionregistration.k8s.io/v1/MutatingAdmissionPolicy": "1.36",
		"storagemigration.k8s.io/v1":                              "1.37",
	} {
		for _, version := range []string{"1.33", "1.34", "1.35", "1.36", "1.37"} {
			apis, err := Release{KubeVersion: version}.clustersAPIs()
			require.NoError(t, err)
			assert.Equal(t, version >= since, slices.Contains(apis, api), "%s in %s", api, version)
			assert.NotContains(t, apis, "apps/v1/WatchEvent")
		}
	}
}

func TestBlanksAreKeptOnlyWhereTheyMayBeData(t *testing.T) {
	for text, want := range map[string]bool{
		"a: b \n  \n":                  false,
		"a: |\n  b\n\n":                false,
		"a: |\n  b\nc: d \n":           false,
		"a:\n  b: |\n    c\n  d: e \n": false,
		"a: |\n  b \n":                 true,
		"a:\n- >- # c\n  b\n\n   c \n": true,
		"a: |2+\n  b\n\n":              true,
		"a: |+\n\n":                    true,
		"a: b\u00a0\n":                 true,
		"a: |\r\n  b:\r\n    c \r\n\n": true,
	} {
		assert.Equal(t, want, endsInData([]byte(text)), "%q", text)
	}
}

func TestOnlyHelm4PutsWebhooksBeforeCustomResources(t *testing.T) {
	assert.Equal(t, Helm3.Rank("Certificate"), Helm3.Rank("ValidatingWebhookConfiguration"))
	assert.Greater(t, Helm4.Rank("Certificate"), Helm4.Rank("ValidatingWebhookConfiguration"))
}
