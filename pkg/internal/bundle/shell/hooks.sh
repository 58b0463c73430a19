usage() {
  cat <<'TEXT'
Usage: hooks.sh EVENT FOLDER [KUBE-CONTEXT [HELMFILE-COMMAND]]
       hooks.sh helm-version

helmfile runs this for the steps that Helm does not take by itself.
TEXT
}

# helmfile_words prints the caller's command line, each word ended by a NUL.
helmfile_words() {
  if [[ -n $parent ]]; then cat "/proc/$parent/cmdline"; else ps -ww -o args= -p "$PPID" | tr ' \n' '\0\0'; fi
}

# follow_flags takes over the flags that helmfile keeps from its hooks, which would else use another Helm or another cluster.
follow_flags() {
  local word flag='' parent=''
  if [[ -r /proc/self/stat ]]; then read -r _ _ _ parent _ </proc/self/stat; fi
  helm_binary=${HELMFILE_HELM_BINARY:-helm} interactive=${HELMFILE_INTERACTIVE:-false} only_pretends=false named_kubeconfig=''
  while IFS= read -r -d '' word; do
    word=$flag$word flag=''
    case $word in
    -b | --helm-binary | --kubeconfig | --args | --sync-args | --diff-args) flag=$word= ;;
    -b=?* | --helm-binary=?*) helm_binary=${word#*=} ;;
    -b[!=]*) helm_binary=${word#-b} ;;
    --kubeconfig=?*) named_kubeconfig=${word#*=} && export KUBECONFIG=$named_kubeconfig ;;
    -i | -i[iq]* | -q*i | --interactive | --interactive=true) interactive=true ;;
    *--dry-run=none* | *--dry-run=false*) ;;
    --dry-run* | --args=*--dry-run* | --sync-args=*--dry-run*) only_pretends=true ;;
    --skip-crds | --skip-crds=true) skips_crds=true ;;
    esac
  done < <(helmfile_words)
  if [[ $helm_binary == [!/]*/* ]]; then helm_binary=$PWD/$helm_binary; fi
}

# enter_cluster comes before any step that changes it. In a dry run of helmfile's, it ends the hook.
enter_cluster() {
  if $only_pretends; then exit 0; fi
  [[ -z $named_kubeconfig || -f $named_kubeconfig ]] || fail "the hooks cannot find the file that --kubeconfig names; set KUBECONFIG instead"
}

helm() { command "$helm_binary" "$@"; }

# prepare_cluster applies what is no part of the release.
prepare_cluster() {
  local chart
  label_namespace "$folder"
  if owns_crds "$folder"; then
    locate_chart "$folder"
    apply_crds "$folder"
  elif upgrades_own_crds "$folder"; then
    advance_crds "$folder"
  fi
}

# catch_up is for apply, which does not sync a release whose templates are unchanged, and whose diff needs the new CRDs.
catch_up() {
  enter_cluster
  if is_installed "$release" "$namespace"; then prepare_cluster; fi
}

# prepare COMMAND runs for every release before helmfile syncs any.
prepare() {
  local chart
  if [[ $1 == apply || $1 == sync ]]; then check_programs "$folder"; fi
  # A clone that fails is left to helmfile, which may have the chart in its cache.
  if [[ $1 != destroy ]] && is_in_git "$folder" && clone_chart "$folder/upstream.env" && lacks_dependencies "${chart[0]}"; then
    add_repositories "${chart[0]}"
  fi
  if [[ $1 == apply && $interactive != true ]]; then catch_up; fi
}

presync() {
  local crds_first options=(--create-namespace --reset-values --wait --timeout=10m)
  enter_cluster
  prepare_cluster
  if [[ -n $(field "$folder/release.env" HOLDS_NAMESPACE) ]]; then
    create_namespace "$release" "$namespace"
    options+=(--take-ownership)
  fi
  crds_first=$(field "$folder/release.env" CRDS_FIRST)
  if [[ -z $crds_first ]] || upgrades_own_crds "$folder"; then return 0; fi
  if is_helm4; then options+=(--server-side=false --wait=legacy); fi
  helm upgrade --install "$release" "$folder" "--namespace=$namespace" "${options[@]}" "--set=$crds_first"
}

follow_flags
if [[ ${1:-} == helm-version ]]; then
  helm version --short 2>/dev/null || true # helmfile has its own words for a Helm that does not run
  exit
fi
(($# > 1)) || refuse "error: an event and a folder are needed"
# helmfile tells a hook nothing of helmDefaults.kubeContext.
context=${3:-$(sed -nE "s/^  kubeContext: *[\"']?([^\"'[:space:]]+).*/\1/p" "$bundle/helmfile.yaml")}
if [[ -n $context ]]; then export HELM_KUBECONTEXT=$context; fi
find_folders
make_scratch

folder=$bundle/$2
[[ " ${folders[*]} " == *" $folder "* ]] || fail "the bundle has no folder $2 with a release.env; run aicr bundle again"
release=$(field "$folder/release.env" RELEASE)
namespace=$(field "$folder/release.env" NAMESPACE)
case $1 in
prepare) prepare "${4:-}" ;;
preapply) if [[ $interactive == true ]]; then catch_up; fi ;;
presync) presync ;;
preuninstall)
  enter_cluster
  spare_namespace "$release" "$namespace"
  ;;
*) refuse "error: unknown event $1" ;;
esac
