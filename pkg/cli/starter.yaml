# For completion in an editor, save the output of "aicr schema recipe" and name it here:
# # yaml-language-server: $schema=recipe.schema.json
kind: RecipeResult
componentRefs:
  - name: cert-manager
    namespace: cert-manager
    source: https://charts.jetstack.io
    version: v1.17.2
    overrides:
      crds:
        enabled: true

  - name: gpu-operator
    namespace: gpu-operator
    source: https://helm.ngc.nvidia.com/nvidia
    version: v25.10.1
    dependencyRefs: [cert-manager]
    # Paths start at this file's folder.
    # valuesFile: values/gpu-operator.yaml
    # manifestFiles: [manifests/time-slicing.yaml]
