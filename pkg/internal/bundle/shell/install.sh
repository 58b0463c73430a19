# install FOLDER installs the folder if it is a chart, and otherwise the chart that it names.
install() {
  local release namespace crds_first chart=("$1")
  release=$(field "$1/release.env" RELEASE)
  namespace=$(field "$1/release.env" NAMESPACE)
  crds_first=$(field "$1/release.env" CRDS_FIRST)
  if [[ ! -f $1/Chart.yaml ]]; then locate_upstream "$1/upstream.env" || return; fi
  local command=(helm upgrade --install "$release" "${chart[@]}" "--namespace=$namespace" "${common[@]}")
  local rendering=("$release" "${chart[@]}" "--namespace=$namespace")
  if [[ -f $1/bundle-values.yaml ]]; then
    # Helm splits this flag at commas, unless the path is quoted as in CSV.
    local values=$1/bundle-values.yaml quote='"'
    if [[ $values == *[,\"]* ]]; then values=\"${values//$quote/$quote$quote}\"; fi
    command+=("--values=$values")
    rendering+=("--values=$values")
  fi
  label_namespace "$1" || return
  if [[ -n $(field "$1/release.env" OWNS_CRDS) ]] && { $dry_run || is_installed "$release" "$namespace"; }; then
    upgrade_crds "$(field "$1/release.env" EXCLUDED_SUBCHARTS)" "${rendering[@]}" || return
  fi
  if [[ -n $(field "$1/release.env" HOLDS_NAMESPACE) ]]; then
    create_namespace "$release" "$namespace" || return
    command+=(--take-ownership)
  fi
  if [[ -n $crds_first ]]; then run "${command[@]}" "--set=$crds_first" || return; fi
  run "${command[@]}"
}
