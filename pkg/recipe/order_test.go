package recipe

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/aicr-bundler/aicr/pkg/internal/problem"
	"github.com/aicr-bundler/aicr/pkg/internal/yamltest"
)

func namesOf(components []*Component) []string {
	var names []string
	for _, c := range components {
		names = append(names, c.Name)
	}
	return names
}

func TestOrderRespectsDependenciesAndThenFileOrder(t *testing.T) {
	for seed := range uint64(500) {
		random := yamltest.New(seed)
		var r Recipe
		for _, rank := range random.Perm(12) {
			c := Component{Name: fmt.Sprint("c", rank)}
			for range min(rank, random.IntN(3)) {
				c.DependencyRefs = append(c.DependencyRefs, fmt.Sprint("c", random.IntN(rank)))
			}
			r.Components = append(r.Components, c)
		}
		ordered, err := r.Ordered()
		require.NoError(t, err)
		names := namesOf(ordered)
		require.Len(t, names, len(r.Components))
		for i, name := range names {
			firstReady := slices.IndexFunc(r.Components, func(c Component) bool {
				return !slices.Contains(names[:i], c.Name) && !slices.ContainsFunc(c.DependencyRefs, func(d string) bool { return !slices.Contains(names[:i], d) })
			})
			require.Equal(t, r.Components[firstReady].Name, name, "seed %d", seed)
		}

		r.DeploymentOrder = names
		_, err = r.Ordered()
		require.NoError(t, err)
		slices.Reverse(r.DeploymentOrder)
		_, err = r.Ordered()
		require.Equal(t, slices.ContainsFunc(r.Components, func(c Component) bool { return c.DependencyRefs != nil }), err != nil, "seed %d", seed)
	}
}

func TestComponentsLeftOutOfTheOrderFollowAlphabetically(t *testing.T) {
	r := Recipe{Components: []Component{{Name: "d"}, {Name: "a", DependencyRefs: []string{"c"}}, {Name: "c"}, {Name: "z"}, {Name: "b"}}, DeploymentOrder: []string{"z"}}
	ordered, err := r.Ordered()
	require.NoError(t, err)
	require.Equal(t, []string{"z", "b", "c", "a", "d"}, namesOf(ordered))
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("componentRefs:\n- &a {name: a, source: 'oci://a', version: 1.10, overrides: {a: [1]}, argocd: {syncOptions: [a=b]}}\n- {<<: *a, dependencyRefs: [a, b]}\n- null\ndeploymentOrder: [a]"))
	f.Add([]byte(`{"componentRefs": [{"name": "a", "type": "Kustomize", "path": "a", "dependencyRefs": ["a"]}], "criteria": {"nodes": 1}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := Parse("recipe.yaml", data)
		errs := []error{err}
		if r != nil {
			r.Fill(nil)
			ordered, err := r.Ordered()
			require.Len(t, ordered, len(r.Components))
			errs = append(errs, err)
			for _, c := range ordered {
				errs = append(errs, c.Check())
			}
		}
		if err := problem.Join(errs...); err != nil {
			var problems problem.List
			require.ErrorAs(t, err, &problems)
			for _, p := range problems {
				require.Equal(t, "recipe.yaml", p.At.File)
				require.NotEmpty(t, p.Remedy)
			}
		}
	})
}
