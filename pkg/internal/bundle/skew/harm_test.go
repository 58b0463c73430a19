package skew

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestValuesThatOnlyGrowAreNoChange(t *testing.T) {
	const old = "a: {b: 1, list: [x]}\nempty: {}\n"
	for now, want := range map[string]struct {
		gone      []string
		isChanged bool
	}{
		"a: {b: 1, c: 2, list: [x]}\nempty: {d: 3}\nmore: 4": {},
		"a: {b: 1, list: [x, y]}\nempty: {}":                 {isChanged: true},
		"a: {b: null, list: [x]}\nempty: {}":                 {isChanged: true},
		"a: {list: [x]}":                                     {gone: []string{"a.b", "empty"}},
	} {
		gone, isChanged := compare([]byte(old), []byte(now))
		assert.Equal(t, want.gone, gone, now)
		assert.Equal(t, want.isChanged, isChanged, now)
	}
	gone, _ := compare([]byte("{}"), []byte("a: 1"))
	assert.Empty(t, gone)
}
