package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestItemsAreTypedAsTheyWereGiven(t *testing.T) {
	var typed []string
	for _, item := range (Flags{
		"set": {`a:x=1,a:y=one\, two`, "a:list={p,q}"}, "unset": {"a:z"}, "values": {"a:one.yaml", "b:two.yaml", "a:three.yaml"}, "data": {"/home/me/data"},
		"vendor-charts": {"true"}, "force": {"true"}, "system-node-toleration": {"*, gpu:NoSchedule"}, "chart-mirror": {"https://a.example.com/=https://b.example.com"},
	}).Items() {
		typed = append(typed, item.String())
	}
	assert.Equal(t, []string{
		"--data DIR", "--vendor-charts", "--values a:FILE", "--values b:FILE", "--values a:FILE2",
		"--set a:x=1", `--set 'a:y=one\, two'`, `--set-json 'a:list=["p","q"]'`, "--unset a:z",
		"--system-node-toleration '*'", "--system-node-toleration gpu:NoSchedule", "--chart-mirror https://a.example.com=https://b.example.com",
	}, typed)
}

func TestWhatAnItemConcerns(t *testing.T) {
	for _, c := range []struct {
		item, other Item
		want        bool
	}{
		{Item{Flag: "set-json", Subject: "a:env"}, Item{Flag: "set", Subject: "a:env[0].name"}, true},
		{Item{Flag: "set", Subject: "a:env[0].name"}, Item{Flag: "set-json", Subject: "a:env"}, false},
		{Item{Flag: "set", Subject: "a:size"}, Item{Flag: "set", Subject: "a:sizeLimit"}, false},
		{Item{Flag: "values", Subject: "a"}, Item{Flag: "values", Subject: "b"}, false},
		{Item{Flag: "image-mirror", Subject: "*"}, Item{Flag: "image-mirror", Subject: "nvcr.io"}, true},
		{Item{Flag: "argocd-destination-name"}, Item{Flag: "argocd-destination-server"}, true},
		{Item{Flag: "repo"}, Item{Flag: "revision"}, false},
	} {
		assert.Equal(t, c.want, c.item.Concerns(c.other), "%v and %v", c.item, c.other)
	}
}

func TestAFlagAddsToItsList(t *testing.T) {
	file, err := parse(FileName, []byte(`spec:
  bundle:
    deployment: {set: ["a:x=1", "a:y=2", "a:p=1,a:q=2"], setString: ["a:z=3"], values: ["a:one.yaml"]}
    scheduling: {systemNodeSelector: {pool: system, spot: "no"}}`))
	require.NoError(t, err)
	given := Flags{"set": {"a:y=9", "a:z=4"}, "values": {"a:./one.yaml", "a:two.yaml"}, "system-node-selector": {"pool=cpu,zone=a"}}
	taken := file.Beside(Bundle, given)
	assert.Equal(t, []string{"a:x=1", "a:p=1,a:q=2", "a:y=9", "a:z=4"}, taken.Join("set", given["set"]))
	assert.Equal(t, []string{"a:one.yaml", "a:two.yaml"}, taken.Join("values", given["values"]))
	assert.Equal(t, []string{"spot=no", "pool=cpu", "zone=a"}, taken.Join("system-node-selector", given["system-node-selector"]))

	kept, dropped, err := taken.Without(Drops{"set=a:x", "values"})
	require.NoError(t, err)
	assert.Len(t, kept, len(taken)-2)
	assert.Len(t, dropped, 2)
	_, _, err = taken.Without(Drops{"set=a:p"})
	assert.ErrorContains(t, err, "aicr.yaml:3: this item holds several settings")
}

func TestAFlagWinsOverEachSavedValueThatItNames(t *testing.T) {
	file, err := parse(FileName, []byte(`spec: {bundle: {deployment: {set: ["a:p.x=1", "a:p.y=1", 'a:q=1\,2,a:r=1', "a:s.t=1"]}}}`))
	require.NoError(t, err)
	taken := file.Beside(Bundle, Flags{"set-json": {`a:p={"x":2}`, "a:r=2", "a:s=null"}})
	assert.Equal(t, []string{"a:p.y=1", `a:q=1\,2`}, taken.Join("set", nil))
}
