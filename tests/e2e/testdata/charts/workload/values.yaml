nodeSelector: {}
tolerations: []
# The names of the Deployments, after the release's. Were the user's values ever lost, theirs would be pruned.
deployments: [default]
progressDeadlineSeconds: 600
# Further fields for each Pod, and the limits of its container.
pod: {}
limits: {}
# The ConfigMap's data.
settings: {colour: grey, shape: round}
# If set, the phase of a hook Job, and further fields for its Pod.
hook: ""
hookPod: {}
# If set, the only key of a second ConfigMap.
extraKey: ""
failToRender: false
