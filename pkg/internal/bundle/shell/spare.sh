# spare_namespace RELEASE NAMESPACE reduces a release to the Namespace that it
# lives in, marked to be kept. Deleting that would delete what others put there.
spare_namespace() {
  if ! $dry_run && ! is_installed "$1" "$2"; then return 0; fi
  write_chart "$scratch/namespace" 'apiVersion: v1
kind: Namespace
metadata:
  name: {{ quote .Release.Namespace }}
  annotations: {helm.sh/resource-policy: keep}'
  run helm upgrade "$1" "$scratch/namespace" "--namespace=$2" --take-ownership
}
