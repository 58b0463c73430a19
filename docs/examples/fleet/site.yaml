kind: Site
repo: {url: https://git.example.com/platform/gitops.git, path: gitops}
orderedUpgrades: true
values:
  gpu-operator: {driver: {version: "580.105.08"}}
clusters:
  - {name: canary, recipe: recipe.yaml, destination: {name: canary}, pins: early.yaml}
  - {name: east, recipe: recipe.yaml, destination: {name: east}}
  - {name: north, recipe: recipe.yaml, destination: {name: north}}
  - {name: west, recipe: recipe.yaml, destination: {name: west}}
