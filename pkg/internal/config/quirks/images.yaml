# Custom resources whose operators complete an image's tag. image.Operands explains the fields.
operands:
  - group: nvidia.com
    kind: ClusterPolicy
    perOS: [spec.driver.image, spec.gds.image, spec.gdrcopy.image, spec.vgpuManager.image]
    perKernel: usePrecompiled
  - group: nvidia.com
    kind: NVIDIADriver
    perOS: [spec.image, spec.gds.image, spec.gdrcopy.image]
    perKernel: usePrecompiled

# What the criterion os stands for in such a tag, unless the recipe's constraints give its version.
systems:
  ubuntu: [ubuntu22.04, ubuntu24.04]
