usage() {
  cat <<'TEXT'
Usage: undeploy.sh [OPTION...]

Uninstalls this bundle's releases in reverse order, and touches nothing else.

  --kube-context NAME  use this context of the kubeconfig (default: the current one)
  --yes                do not ask first
  --dry-run            print the commands and change nothing
TEXT
}

asks=true
while (($#)); do
  case $1 in
  --yes) asks=false ;;
  --dry-run) dry_run=true asks=false ;;
  --kube-context=?*) HELM_KUBECONTEXT=${1#*=} ;;
  --kube-context | --kube-context=)
    [[ $1 != *= && ${2:--} != -* ]] || refuse "error: ${1%=} needs a value"
    set -- "$1" "$1=$2" "${@:3}"
    ;;
  -h | --help) usage && exit ;;
  *) refuse "error: unknown option $1" ;;
  esac
  shift
done

find_folders
make_scratch
pin_context

if $asks; then
  [[ -t 0 ]] || refuse "error: nothing was uninstalled, since there is no terminal to ask on; pass --yes"
  for folder in "${folders[@]}"; do say "  $(field "$folder/release.env" RELEASE) in $(field "$folder/release.env" NAMESPACE)"; done
  read -r -p "Uninstall these releases, with any volumes and CRDs that they hold? [y/N] " answer || true
  [[ $answer =~ ^[Yy]([Ee][Ss])?$ ]] || fail "nothing was uninstalled"
fi
