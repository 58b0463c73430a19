# drop_templates CHART empties a copy of a chart and its subcharts of their templates.
drop_templates() {
  local dir=${1%/} subchart
  if [[ -f $dir ]]; then
    dir=$(mktemp -d "${1%/*}/unpacked-XXXXXX")
    tar -xzf "$1" -C "$dir" --strip-components=1 && rm "$1" && find "$dir" -type l -delete || return
  fi
  rm -rf "$dir/templates"
  for subchart in "$dir"/charts/*.tgz "$dir"/charts/*/; do
    if [[ -e $subchart ]]; then drop_templates "$subchart" || return; fi
  done
}

# may_have_crds CHART is false for a folder that surely has none.
may_have_crds() { [[ ! -d $1 || -n $(find -L "$1" -name crds -o -name '*.tgz') ]]; }

# gather_crds FOLDER writes to $scratch/crds.yaml what the chart's crds/ hold, with those of the subcharts that
# the folder's values enable. The templates and kubeVersion are left out, since they may refuse to do without the cluster.
gather_crds() {
  local work copy subchart excluded
  : >"$scratch/crds.yaml"
  may_have_crds "${chart[0]}" || return 0
  work=$(mktemp -d "$scratch/crds.XXXXXX")
  if [[ -d ${chart[0]} ]]; then
    mkdir "$work/copy" && cp -RL "${chart[0]}/." "$work/copy/chart" && chmod -R u+w "$work" || return
  else
    helm pull "${chart[@]}" --untar "--untardir=$work/copy" >&2 || return
    # Its rules were applied when the chart was packed.
    rm -f "$work"/copy/*/.helmignore
  fi
  for copy in "$work"/copy/*/Chart.yaml; do
    copy=${copy%/*}
    [[ -d $copy ]] && may_have_crds "$copy" || return 0
    drop_templates "$copy" && sed -i.old 's/^kubeVersion:/x-&/' "$copy/Chart.yaml" && mkdir "$work/out" || return
    helm template "$copy" --include-crds "--output-dir=$work/out" --values=- <"$1/bundle-values.yaml" >/dev/null || return
  done
  read -ra excluded <<<"$(field "$1/release.env" EXCLUDED_SUBCHARTS)"
  for subchart in ${excluded[@]+"${excluded[@]}"}; do rm -rf "$work"/out/*/charts/"${subchart##*/}"; done
  find "$work/out" -type f | LC_ALL=C sort | while IFS= read -r copy; do cat "$copy"; done >"$scratch/crds.yaml"
}

found_crds() { grep -qsvE '^(---|[[:space:]]*(#.*)?)[[:space:]]*$' "$scratch/crds.yaml"; }

skips_crds=false
owns_crds() { ! $skips_crds && [[ -n $(field "$1/release.env" OWNS_CRDS) ]]; }

# establish FOLDER applies $scratch/crds.yaml, waits for its CRDs, and fills applied with their names.
establish() {
  local names name
  local options=(--field-manager=helm "--namespace=$(field "$1/release.env" NAMESPACE)" --output=name --filename=-)
  applied=()
  if $dry_run; then
    run kubectl apply --server-side --force-conflicts "${options[@]}"
    return
  fi
  if ! names=$(run kubectl apply --server-side --force-conflicts "${options[@]}" <"$scratch/crds.yaml" 2>"$scratch/refusal"); then
    # Helm lets the server drop a field that CRDs do not have, which server-side apply refuses.
    grep -q 'field not declared in schema' "$scratch/refusal" || { cat "$scratch/refusal" >&2 && return 1; }
    names=$(run kubectl apply --validate=false "${options[@]}" <"$scratch/crds.yaml") || return
  fi
  for name in $names; do
    if [[ $name == customresourcedefinition.* ]]; then applied+=("$name"); fi
  done
  ((${#applied[@]})) || return 0
  # kubectl gives up on a CRD so new that it has no conditions.
  local await=(kubectl wait --for=condition=Established --timeout=1m "${applied[@]}")
  run "${await[@]}" 2>/dev/null || { sleep 2 && run "${await[@]}"; }
}

# apply_crds FOLDER applies the chart's crds/, which Helm creates once and never upgrades.
apply_crds() {
  local applied
  owns_crds "$1" && may_have_crds "${chart[0]}" || return 0
  if $dry_run; then
    printf '# with the crds/ of the chart, if it has any: '
  else
    gather_crds "$1" || return
    found_crds || return 0
  fi
  establish "$1" && return
  say "error: the crds/ of ${1##*/} were not applied; to leave them to Helm or to someone else, set ownsCRDs: false on the component and run aicr bundle again"
  return 1
}

# upgrades_own_crds FOLDER is true for installed manifests with both a CRD and a resource of it.
upgrades_own_crds() {
  [[ -n $(field "$1/release.env" CRDS_FIRST) ]] && ! $dry_run && is_installed "$(field "$1/release.env" RELEASE)" "$(field "$1/release.env" NAMESPACE)"
}

# advance_crds FOLDER applies the CRDs of those ahead of their release, and marks the new ones as its own. A first install
# leaves out the resources that are not yet served instead. In an upgrade, that would delete one that moves to a new version.
advance_crds() {
  local work existing name applied status=0
  work=$(mktemp -d "$scratch/own.XXXXXX")
  helm template "$1" "--output-dir=$work" >/dev/null && cat "$work"/*/templates/customresourcedefinition-*.yaml >"$scratch/crds.yaml" || return
  existing=$(run kubectl get --ignore-not-found --output=name --filename=- <"$scratch/crds.yaml") || return
  establish "$1" || status=1 # a later try could not tell that they were new
  for name in ${applied[@]+"${applied[@]}"}; do
    if grep -qxF "$name" <<<"$existing"; then continue; fi
    run kubectl label --overwrite "$name" app.kubernetes.io/managed-by=Helm || return
    run kubectl annotate --overwrite "$name" "meta.helm.sh/release-name=$(field "$1/release.env" RELEASE)" \
      "meta.helm.sh/release-namespace=$(field "$1/release.env" NAMESPACE)" || return
  done
  return $status
}

# check_programs FOLDER ends the run if the folder needs a program that cannot be used. Only then does it fetch the chart.
check_programs() {
  local chart purpose='' remedy="kubectl is not on the PATH; install it"
  if is_in_git "$1" && ! command -v git >/dev/null; then
    fail "${1##*/} has its chart in Git, but git is not on the PATH; install it, or bundle with --vendor-charts"
  fi
  if [[ -n ${HELM_KUBEAPISERVER:-} ]]; then
    remedy="kubectl would not follow HELM_KUBEAPISERVER; name the server in a kubeconfig instead"
  elif command -v kubectl >/dev/null; then
    return 0
  fi
  if [[ -f $1/bundle-namespace.yaml ]]; then
    purpose="its namespace's labels and annotations"
  elif upgrades_own_crds "$1"; then
    purpose="an upgrade of its CRDs"
  elif owns_crds "$1"; then
    locate_chart "$1" && gather_crds "$1" || exit 1
    if found_crds; then purpose="its chart's CRDs"; fi
  fi
  [[ -z $purpose ]] || fail "${1##*/} needs kubectl for $purpose, but $remedy"
}
