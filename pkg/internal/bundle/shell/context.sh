# current_context prints the kubeconfig's, which Helm has no command for.
current_context() {
  if command -v kubectl >/dev/null; then
    kubectl config current-context 2>/dev/null || true
    return
  fi
  local file files name
  IFS=: read -ra files <<<"${KUBECONFIG:-${HOME:-}/.kube/config}"
  for file in "${files[@]}"; do
    name=$(sed -nE "s/^ *\"?current-context\"?: *[\"']?([^\"',#]*[^\"',#[:space:]]).*/\1/p" "$file" 2>/dev/null || true)
    if [[ -n $name ]]; then break; fi
  done
  printf '%s' "$name"
}

# pin_context names the context, and keeps to it even if the kubeconfig's changes during the run.
pin_context() {
  export HELM_KUBECONTEXT=${HELM_KUBECONTEXT:-$(current_context)}
  say "context: ${HELM_KUBECONTEXT:-none is set}${HELM_KUBEAPISERVER:+, but HELM_KUBEAPISERVER names the server}"
}
