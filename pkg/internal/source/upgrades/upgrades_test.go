package upgrades_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/source/input"
	"github.com/aicr-bundler/aicr/pkg/internal/source/upgrades"
)

func parse(text string, deployers ...string) (upgrades.Records, error) {
	return upgrades.Parse(input.File{Name: "upgrades.yaml", Text: []byte("kind: ComponentUpgrades\n" + text)}, deployers...)
}

func TestAMoveIsJudgedByTheRecordsThatItCrosses(t *testing.T) {
	t.Parallel()
	for records, moves := range map[string]map[string]string{
		`transitions:
- {from: ">=1.0.0 <1.1.0", to: ">=1.1.0 <2.0.0", verdict: safe}
- {from: ">=1.0.0 <2.0.0", to: "=2.0.0", verdict: blocked}`: {
			"1.0.0 v1.1.0": "safe", "1.1.0 1.2.0": "", "1.0.0 2.0.0": "blocked >=1.1.0 <2.0.0", "1.1.0 2.0.0": "blocked", "1.1.0 3.0.0": "blocked",
			"2.0.0 1.0.0": "", "main 2.0.0": "", "2.0.0 3.0.0": "",
		},
		`transitions:
- {from: ">=1.0.0 <1.1.0", to: "=1.1.0", verdict: safe}
- {from: ">=1.1.0 <1.2.0", to: "=1.2.0", verdict: safe}
- {from: ">=1.2.0 <2.0.0", to: ">= 2.0.0 <=2.1.0", verdict: manual}
- {from: ">=2.0.0 <3.0.0", to: ">=3.0.0 <=3.0.5", verdict: manual}`: {
			"1.0.0 1.2.0": "safe", "0.9.0 1.2.0": "", "1.2.0 2.1.0": "manual", "1.0.0 2.0.0": "manual", "1.2.0 2.2.0": "blocked >= 2.0.0 <=2.1.0",
			"1.2.0 3.0.0": "blocked >= 2.0.0 <=2.1.0", "0.9.0 2.0.0": "blocked >=1.2.0 <2.0.0", "1.1.0 1.9.0": "",
		},
		`transitions:
- {from: "<1.1.0", to: ">=1.1.0 <1.2.0", verdict: safe, requiredStop: true}
- {from: "<1.2.0", to: "=1.2.0", verdict: safe}
- {from: "<2.0.0", to: "=2.0.0", verdict: blocked, requiredStop: 1.9.0}`: {
			"1.0.0 1.1.0": "safe", "1.0.0 1.2.0": "blocked >=1.1.0 <1.2.0", "1.1.0 1.2.0": "safe", "1.2.0 2.0.0": "blocked 1.9.0",
		},
		`stepLimit: minor
transitions:
- {from: "<1.23.2", to: ">=1.23.2", verdict: manual}
- {from: ">=1.23.0 <1.24.0", to: ">=1.24.0", verdict: manual, skips: [1.23.2]}
- {from: ">=1.30.0 <1.31.0", to: "=2.0.0", verdict: safe}`: {
			"1.23.0 1.24.3": "manual", "1.23.5 1.25.0": "blocked >=1.24.0", "1.24.0 1.25.9": "", "1.24.0 1.26.0": "blocked >=1.25.0 <1.26.0", "1.30.1 2.0.0": "safe",
		},
	} {
		parsed, err := parse(records)
		require.NoError(t, err)
		for move, want := range moves {
			from, to, _ := strings.Cut(move, " ")
			judged := parsed.Judge(from, to)
			assert.Equal(t, want, strings.TrimSpace(string(judged.Verdict)+" "+judged.Stop), "%s\n%s", move, records)
		}
	}
}

func TestTheStepsAreThoseOfTheDeployer(t *testing.T) {
	t.Parallel()
	const text = `transitions: [{from: "<2.0.0", to: "=2.0.0", verdict: manual, precondition: Idle., reversible: false, stepsByDeployer: [
  {steps: [{description: Rest.}]}, {deployers: [argocd], steps: [{id: a, description: One., reason: Why.}, {description: Two.}]}]}]`
	for deployers, want := range map[string][]string{
		"argocd-terraform argocd": {"Before you start: Idle.", "1. One. Reason: Why.", "2. Two."},
		"helm":                    {"Before you start: Idle.", "1. Rest."},
	} {
		records, err := parse(text, strings.Fields(deployers)...)
		require.NoError(t, err)
		assert.Equal(t, want, records.Judge("1.0.0", "2.0.0").Instructions())
		_, isIrreversible := records.Irreversible("2.0.0", "1.0.0")
		assert.True(t, isIrreversible)
	}
}

func TestFaultyRecordsAreRefused(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		`transitions: [{from: "<2", to: "=2.0.0", verdict: blokked}]`: `upgrades.yaml:2: unknown verdict "blokked"`,
		`transitions: [{from: "<2", to: "<3.0.0", verdict: safe}]`:    "has no lowest version",
		`transitions: [{from: old, to: "=2.0.0", verdict: safe}]`:     `"old" is no range`,
		`stepLimit: patch`: "unknown step limit",
	} {
		_, err := parse(text)
		assert.ErrorContains(t, err, want)
	}
}
