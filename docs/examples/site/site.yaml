kind: Site
repo:
  url: https://git.example.com/platform/gitops.git
  revision: main
  path: gitops
pins: platform-release.yaml
projects: true
clusters:
  - name: management
    recipe: types/management.yaml
    destination: {server: https://kubernetes.default.svc}

  - name: tenant-a
    recipe: types/hosted-gpu.yaml
    destination: {name: tenant-a}
    values:
      gpu-agent: {driver: {version: "580.10"}}
    namespaces:
      control-plane: hosted-tenant-a
    enable: [telemetry]
    disable: [network-operator]
    hold: [storage]
    scheduling:
      acceleratedNodeSelector: [pool=gpu]
      acceleratedNodeTolerations: ["nvidia.com/gpu:NoSchedule"]
