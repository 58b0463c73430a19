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

# apply_crds FOLDER applies the chart's crds/, which Helm creates once and never upgrades.
apply_crds() {
  local applied name crds=()
  local apply=(kubectl apply --server-side --force-conflicts --field-manager=helm "--namespace=$(field "$1/release.env" NAMESPACE)" --output=name --filename=-)
  owns_crds "$1" && may_have_crds "${chart[0]}" || return 0
  if $dry_run; then
    printf '# with the crds/ of the chart, if it has any: '
    run "${apply[@]}"
    return
  fi
  gather_crds "$1" || return
  found_crds || return 0
  if ! applied=$(run "${apply[@]}" <"$scratch/crds.yaml"); then
    say "error: the CRDs of ${1##*/} were not applied; if they belong to someone else, set ownsCRDs: false on the component and run aicr bundle again"
    return 1
  fi
  for name in $applied; do
    if [[ $name == customresourcedefinition.* ]]; then crds+=("$name"); fi
  done
  ((${#crds[@]})) || return 0
  # kubectl gives up on a CRD so new that it has no conditions.
  local await=(kubectl wait --for=condition=Established --timeout=1m "${crds[@]}")
  run "${await[@]}" 2>/dev/null || { sleep 2 && run "${await[@]}"; }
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
  elif owns_crds "$1"; then
    locate_chart "$1" && gather_crds "$1" || exit 1
    if found_crds; then purpose="its chart's CRDs"; fi
  fi
  [[ -z $purpose ]] || fail "${1##*/} needs kubectl for $purpose, but $remedy"
}
