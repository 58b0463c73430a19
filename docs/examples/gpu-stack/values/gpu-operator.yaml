driver:
  version: "580.105.08"
  rdma:
    enabled: true
devicePlugin:
  config:
    name: time-slicing
    default: whole
