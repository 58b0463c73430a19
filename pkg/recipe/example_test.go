package recipe_test

import (
	"fmt"

	"github.com/aicr-bundler/aicr/pkg/recipe"
)

func ExampleParse() {
	parsed, err := recipe.Parse("recipe.yaml", []byte(`componentRefs:
  - {name: web, namespace: apps, source: https://charts.example.com, version: 1.x, dependencyRefs: [db]}
  - {name: db, namespace: apps, source: oci://registry.example.com/charts, version: 4.5.6}
`))
	if err != nil {
		fmt.Println(err)
		return
	}
	parsed.Fill(nil) // with no registry, only the built-in defaults
	components, err := parsed.Ordered()
	if err != nil {
		fmt.Println(err)
		return
	}
	for _, component := range components {
		fmt.Println(component.Name, component.Check())
	}
	// Output:
	// db <nil>
	// web recipe.yaml:2: web is not pinned: the version "1.x" is not an exact one
	//   fix: give all three numbers, as in 1.2.3
}
