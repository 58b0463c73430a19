{team: green, size: {cpu: 0.5, spot: true}, zones: [d]}
