# gpu-operator brings Node Feature Discovery already.
nfd:
  enabled: false
