# install FOLDER
install() {
  local release namespace crds_first chart
  release=$(field "$1/release.env" RELEASE)
  namespace=$(field "$1/release.env" NAMESPACE)
  crds_first=$(field "$1/release.env" CRDS_FIRST)
  locate_chart "$1" || return
  local command=(helm upgrade --install "$release" "${chart[@]}" "--namespace=$namespace" "${common[@]}")
  local own_timeout
  own_timeout=$(field "$1/release.env" TIMEOUT)
  command+=("--timeout=${timeout:-${own_timeout:-10m}}")
  if [[ -f $1/bundle-values.yaml ]]; then
    # Helm splits this flag at commas, unless the path is quoted as in CSV.
    local values=$1/bundle-values.yaml quote='"'
    if [[ $values == *[,\"]* ]]; then values=\"${values//$quote/$quote$quote}\"; fi
    command+=("--values=$values")
  fi
  label_namespace "$1" || return
  apply_crds "$1" || return
  if [[ -n $(field "$1/release.env" HOLDS_NAMESPACE) ]]; then
    create_namespace "$release" "$namespace" || return
    command+=(--take-ownership)
  fi
  if upgrades_own_crds "$1"; then
    advance_crds "$1" || return
  elif [[ -n $crds_first ]]; then
    run "${command[@]}" "--set=$crds_first" || return
  fi
  run "${command[@]}"
}

# keep_trying FOLDER installs a folder, with retries. None would mend a mistyped context.
keep_trying() {
  local name=${1##*/} attempt=0 pause
  say "==> $name"
  until install "$1"; do
    if ((++attempt > retries)) || [[ $(helm list --max=1 2>&1) == *'context "'*'" does not exist'* ]]; then return 1; fi
    pause=$((attempt < 5 ? 5 * attempt * attempt : 120))
    say "$name failed; retry $attempt of $retries in ${pause}s"
    sleep "$pause"
  done
}
