# Stands in for "helm diff upgrade", in what helmfile apply relies on: it renders the chart, against the
# cluster unless told not to validate, and exits with 2 if that differs from the release.
set -euo pipefail
shift
words=() options=(--no-hooks) validate=(--validate --is-upgrade)
while (($#)); do
  case $1 in
  --disable-validation) validate=() ;;
  --values | --version) options+=("$1" "$2") && shift ;;
  --kube-version | --context) shift ;;
  --take-ownership) options+=("$1") ;;
  -*) ;;
  *) words+=("$1") ;;
  esac
  shift
done
wanted=$("$HELM_BIN" template "${words[@]}" "${options[@]}" "${validate[@]}") || exit 1
[[ $wanted == "$("$HELM_BIN" get manifest "${words[0]}" 2>/dev/null || true)" ]] || exit 2
