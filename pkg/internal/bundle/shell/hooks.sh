usage() {
  cat <<'TEXT'
Usage: hooks.sh (presync | preuninstall) FOLDER [KUBE-CONTEXT]

helmfile runs this for a release that needs a step which Helm does not take by itself.
TEXT
}

# prepare FOLDER RELEASE NAMESPACE
prepare() {
  local chart=("$1") crds_first options=(--create-namespace --reset-values --wait --timeout=10m)
  label_namespace "$1"
  if [[ -n $(field "$1/release.env" OWNS_CRDS) ]] && is_installed "$2" "$3"; then
    if [[ ! -f $1/Chart.yaml ]]; then locate_upstream "$1/upstream.env"; fi
    upgrade_crds "$(field "$1/release.env" EXCLUDED_SUBCHARTS)" "$2" "${chart[@]}" "--namespace=$3" --values=- <"$1/bundle-values.yaml"
  fi
  if [[ -n $(field "$1/release.env" HOLDS_NAMESPACE) ]]; then
    create_namespace "$2" "$3"
    options+=(--take-ownership)
  fi
  crds_first=$(field "$1/release.env" CRDS_FIRST)
  if [[ -n $crds_first ]]; then helm upgrade --install "$2" "$1" "--namespace=$3" "${options[@]}" "--set=$crds_first"; fi
}

(($# > 1)) || refuse "error: an event and a folder are needed"
# helmfile keeps that flag from its hooks, which would then change another cluster.
if [[ " $(ps -ww -o args= -p "$PPID" 2>/dev/null || true)" == *' --kubeconfig'* ]]; then
  say "error: helmfile does not pass --kubeconfig to hooks; set KUBECONFIG instead"
  exit 1
fi
if [[ -n ${3:-} ]]; then export HELM_KUBECONTEXT=$3; fi
find_folders
make_scratch

folder=$bundle/$2
[[ " ${folders[*]} " == *" $folder "* ]] || refuse "error: the bundle has no folder $2 with a release.env"
release=$(field "$folder/release.env" RELEASE)
namespace=$(field "$folder/release.env" NAMESPACE)
case $1 in
presync) prepare "$folder" "$release" "$namespace" ;;
preuninstall) spare_namespace "$release" "$namespace" ;;
*) refuse "error: unknown event $1" ;;
esac
