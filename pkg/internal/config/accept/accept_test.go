package accept

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAnEntryAcceptsWhatIsLikeIt(t *testing.T) {
	ledger := Of(
		Entry{Rule: "clear-secret", Application: "*-web", Reason: "any web"},
		Entry{Rule: "clear-secret", Application: "a-web", Object: "Secret shop/*", Reason: "the shop's"},
		Entry{Rule: "unknown-field", Application: "db", Field: "spec.containers[0].*", Reason: "the first container"},
		Entry{Hazard: "data", Application: "db", Reason: "it has moved"},
		Entry{Hazard: "hook", Application: "db", Reason: "unused"},
	).Ledger()
	for subject, want := range map[Subject]string{
		{Rule: "clear-secret", Application: "b-web", Object: "Secret shop/key"}:       "any web",
		{Rule: "clear-secret", Application: "a-web", Object: "Secret shop/key"}:       "the shop's",
		{Rule: "clear-secret", Application: "web"}:                                    "",
		{Rule: "unknown-field", Application: "db", Field: "spec.containers[0].image"}: "the first container",
		{Rule: "unknown-field", Application: "db", Field: "spec.containers0.image"}:   "",
		{Hazard: "data", Application: "db", Object: "PersistentVolumeClaim db/data"}:  "it has moved",
		{Rule: "data", Application: "db"}:                                             "",
		{Hazard: "data", Application: "db2"}:                                          "",
	} {
		assert.Equal(t, want, ledger.Reason(subject), "%+v", subject)
	}
	require.Len(t, ledger.Unused(), 1)
	assert.Equal(t, "hook", ledger.Unused()[0].Hazard)
}

func TestFaultsOfAnEntry(t *testing.T) {
	for entry, want := range map[string]string{
		"{application: a, reason: b}":                            "needs a rule or a hazard",
		"{rule: x, hazard: data, application: a, reason: b}":     "needs a rule or a hazard",
		"{hazard: data, application: a, reason: ' '}":            "and a reason",
		"{rule: data, application: a, reason: b}":                "write hazard: data",
		"{hazard: date, application: a, reason: b}":              `did you mean "data"`,
		"{hazard: data, application: a, field: spec, reason: b}": "a hazard has no field",
	} {
		name := filepath.Join(t.TempDir(), "accepted.yaml")
		require.NoError(t, os.WriteFile(name, []byte("accepted:\n  - "+entry+"\n"), 0o600))
		_, err := Load(name, []string{"data"})
		require.ErrorContains(t, err, "accepted.yaml:2: ", entry)
		assert.ErrorContains(t, err, want, entry)
	}
}
