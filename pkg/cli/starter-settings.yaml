# What a bare "aicr bundle" does. A flag wins over its key, and --save-config keeps it here.
# For completion in an editor, save the output of "aicr schema config" and name it here:
# # yaml-language-server: $schema=config.schema.json
kind: AICRConfig
apiVersion: aicr.run/v1beta1
spec:
  recipe:
  bundle:
    # Paths start at this file's folder.
    input:
    output:
      target: bundle
    deployment:
      deployer: argocd
      # The Git repository that Argo CD reads, such as https://git.example.com/gitops.git.
      repo: ""
      revision: main
      # Where the target folder lies, from the top of that repository.
      repoPath: bundle
      # What depends on the GPU or the network operator waits until the drivers are in.
      readinessHooks: true
      argocd:
        # Each wave gets a commit only once the earlier ones are Healthy on it. Needs Argo CD 3.2.
        orderedUpgrades: true
