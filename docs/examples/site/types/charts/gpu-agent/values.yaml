driver:
  version: "570.86"
nodeSelector: {}
tolerations: []
