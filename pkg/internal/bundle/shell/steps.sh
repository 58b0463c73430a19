# added_repository URL prints the name under which Helm knows a repository.
# Only by that name does Helm use the repository's credentials.
added_repository() {
  local name url
  while read -r name url; do
    if [[ ${url%/} == "$1" ]]; then
      printf '%s' "$name"
      return
    fi
  done < <(helm repo list 2>/dev/null || true)
}

# locate_upstream FILE fills chart with the arguments that name an upstream chart.
locate_upstream() {
  local version repo name clone
  version=$(field "$1" VERSION)
  repo=$(field "$1" GIT_REPO)
  if [[ -n $repo ]]; then
    clone=$(mktemp -d "$scratch/git.XXXXXX")
    chart=("$clone/$(field "$1" GIT_PATH)")
    run git init --quiet "$clone" || return
    if run git -C "$clone" fetch --quiet --depth=1 -- "$repo" "$version"; then
      version=FETCH_HEAD
    else
      run git -C "$clone" fetch --quiet --tags -- "$repo" '+refs/heads/*:refs/remotes/origin/*' || return
    fi
    run git -C "$clone" -c core.autocrlf=false checkout --quiet --detach "$version" || return
    if [[ $(helm dependency list "${chart[0]}" 2>/dev/null || true) == *missing* ]]; then
      build_dependencies "${chart[0]}" "$clone/.git" || return
    fi
    return
  fi
  name=$(field "$1" CHART)
  repo=$(field "$1" REPO)
  chart=("$name" "--version=$version")
  if [[ -n $(field "$1" PLAIN_HTTP) ]]; then chart+=(--plain-http); fi
  if [[ -n $repo ]]; then
    local added
    added=$(added_repository "$repo")
    if [[ -n $added ]]; then
      run helm repo update "$added" || return
      chart[0]=$added/$name
    else
      chart+=("--repo=$repo")
    fi
    # Helm would take a file or folder of that name for the chart.
    if [[ -e ${chart[0]} ]]; then leave_directory; fi
  fi
}

# build_dependencies CHART DIR fetches what Chart.lock lists. Helm wants each
# repository added first, which is done to a copy of its list, in DIR.
build_dependencies() (
  local url count=0
  cp "$(helm env HELM_REPOSITORY_CONFIG)" "$2/repositories.yaml" 2>/dev/null || true
  export HELM_REPOSITORY_CONFIG=$2/repositories.yaml HELM_REPOSITORY_CACHE=$2/cache
  for url in $(helm dependency list --max-col-width=2000 "$1" | grep -oE 'https?://[^[:space:]]+'); do
    if [[ -z $(added_repository "${url%/}") ]]; then helm repo add "dependency-$((count += 1))" "$url" || exit; fi
  done
  helm dependency build "$1"
)

leave_directory() {
  local file files absolute=''
  IFS=: read -ra files <<<"${KUBECONFIG:-}"
  for file in ${files[@]+"${files[@]}"}; do
    [[ $file == /* ]] || file=$PWD/$file
    absolute+=${absolute:+:}$file
  done
  if [[ -n $absolute ]]; then export KUBECONFIG=$absolute; fi
  cd "$scratch"
}

# label_namespace FOLDER gives the folder's namespace its labels and annotations, which Helm cannot.
label_namespace() {
  [[ -f $1/bundle-namespace.yaml ]] || return 0
  run kubectl ${HELM_KUBECONTEXT:+"--context=$HELM_KUBECONTEXT"} apply --server-side --force-conflicts --field-manager=aicr --filename=- <"$1/bundle-namespace.yaml"
}

# create_namespace RELEASE NAMESPACE lets a release hold its own Namespace. Helm
# adopts one that exists, but fails on one that it created in the same step.
create_namespace() {
  if ! $dry_run && is_installed "$1" "$2"; then return; fi
  write_chart "$scratch/empty" ''
  run helm install "$1" "$scratch/empty" "--namespace=$2" --create-namespace || return
  run helm uninstall "$1" "--namespace=$2"
}

# upgrade_crds EXCLUDED ARG... applies the files in a chart's crds/, which Helm
# installs once and never upgrades. EXCLUDED lists subcharts to leave alone.
upgrade_crds() {
  local excluded=$1 crds=$scratch/crds.yaml
  shift
  if $dry_run; then
    run helm template "$@" --include-crds
  else
    helm template "$@" --include-crds | awk -v excluded=" $excluded " '
      /^# Source: / {
        split($3, path, "/")
        keep = $3 ~ "^[^/]+(/charts/[^/]+)*/crds/" && !(path[2] == "charts" && index(excluded, " " path[3] " "))
        if (keep) print "---"
      }
      keep' >"$crds" || return
    [[ -s $crds ]] || return 0
  fi
  run kubectl ${HELM_KUBECONTEXT:+"--context=$HELM_KUBECONTEXT"} apply --server-side --force-conflicts --field-manager=helm "--filename=$crds"
}
