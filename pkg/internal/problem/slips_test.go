package problem_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
)

func TestASlipIsOneLetterOff(t *testing.T) {
	t.Parallel()
	slips := problem.NewSlips("login", "logins", "store", "shard-1", "db")
	for word, want := range map[string]string{
		"logon": "login", "stroe": "store", "stor": "store", "stores": "store", "Store": "store",
		"login": "", "logins": "", "shard-2": "", "dc": "", "storage": "",
	} {
		meant, found := slips.Meant(word)
		assert.Equal(t, want, meant, word)
		assert.Equal(t, want != "", found, word)
	}
}
