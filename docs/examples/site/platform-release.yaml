versions:
  network-operator: 25.1.0
