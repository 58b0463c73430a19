usage() {
  cat <<'TEXT'
Usage: deploy.sh [OPTION...]

Installs or upgrades each folder of this bundle, in order, with its chart's CRDs.

  --kube-context NAME  use this context of the kubeconfig (default: the current one)
  --no-wait            do not wait for a release to be ready before the next
  --best-effort        go on after a failure; the exit code is still 1
  --retries N          try a failed release N more times (default 5)
  --timeout TIME       wait this long for each release (default 10m, and 90m for a gate)
  --take-ownership     adopt objects that were applied without Helm (Helm 3.17 and later)
  --dry-run            print the commands and change nothing
TEXT
}

wait=true best_effort=false retries=5 timeout=''
common=(--create-namespace --reset-values)
while (($#)); do
  case $1 in
  --no-wait) wait=false ;;
  --best-effort) best_effort=true ;;
  --take-ownership) common+=(--take-ownership) ;;
  --dry-run) dry_run=true ;;
  --retries=*) retries=${1#*=} ;;
  --timeout=*) timeout=${1#*=} ;;
  --kube-context=?*) HELM_KUBECONTEXT=${1#*=} ;;
  --retries | --timeout | --kube-context | --kube-context=)
    [[ $1 != *= && ${2:--} != -* ]] || refuse "error: ${1%=} needs a value"
    set -- "$1" "$1=$2" "${@:3}"
    ;;
  -h | --help) usage && exit ;;
  *) refuse "error: unknown option $1" ;;
  esac
  shift
done
[[ $retries =~ ^(0|[1-9][0-9]{0,3})$ ]] || refuse "error: --retries needs a number"

find_folders
make_scratch
pin_context
if ! $dry_run; then
  for folder in "${folders[@]}"; do check_programs "$folder"; done
fi

# Helm 4 is told to apply and to wait as Helm 3 does, so that both give the same result.
if is_helm4; then
  common+=(--server-side=false)
  if $wait; then common+=(--wait=legacy --wait-for-jobs); fi
elif $wait; then
  common+=(--wait --wait-for-jobs)
fi
