# What a bare "aicr bundle" does. A flag wins over its key, and --save-config keeps it here.
# For completion in an editor, save the output of "aicr schema config" and name it here:
# # yaml-language-server: $schema=config.schema.json
kind: AICRConfig
apiVersion: aicr.run/v1beta1
spec:
  bundle:
    # Paths start at this file's folder.
    input:
      recipe: recipe.yaml
    output:
      target: bundle
    deployment:
      deployer: argocd
      # The Git repository that Argo CD reads, such as https://git.example.com/gitops.git.
      repo: ""
      # Where the target folder lies, from the top of that repository.
      repoPath: bundle
      argocd:
        # Each wave gets a commit only once the earlier ones are Healthy on it. Needs Argo CD 3.2.
        orderedUpgrades: true
