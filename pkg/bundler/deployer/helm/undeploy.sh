usage() {
  cat <<'TEXT'
Usage: undeploy.sh [--dry-run]

Uninstalls this bundle's releases in reverse order, and touches nothing else.

  --dry-run  print the commands and change nothing
TEXT
}

for option in "$@"; do
  case $option in
  --dry-run) dry_run=true ;;
  -h | --help) usage && exit ;;
  *) refuse "error: unknown option $option" ;;
  esac
done

find_folders
make_scratch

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

# uninstall FOLDER
uninstall() {
  local release namespace
  release=$(field "$1/release.env" RELEASE)
  namespace=$(field "$1/release.env" NAMESPACE)
  if [[ -n $(field "$1/release.env" HOLDS_NAMESPACE) ]]; then spare_namespace "$release" "$namespace" || return; fi
  run helm uninstall "$release" "--namespace=$namespace" --ignore-not-found --wait
}

for ((i = ${#folders[@]} - 1; i >= 0; i--)); do
  folder=${folders[i]}
  say "==> ${folder##*/}"
  if ! uninstall "$folder"; then
    say "error: the component $(field "$folder/release.env" COMPONENT) failed in ${folder##*/}"
    exit 1
  fi
done
