deployments: [manager]
settings:
  colour: blue
  shape: null
