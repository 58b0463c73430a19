# Your own versions and values, by component. They win over the catalogue's.
# "aicr outdated" lists the components, and "aicr update" adds a version here.
versions:

values:
#  gpu-operator:
#    driver:
#      version: "580.105.08"
