is_helm4() { [[ $(helm version --short 2>/dev/null || true) == v4.* ]]; }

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

lacks_dependencies() { [[ $(helm dependency list "$1" 2>/dev/null || true) == *missing* ]]; }

# add_repositories CHART has Helm know those of the chart's dependencies, without which it does not build them.
add_repositories() {
  local url name
  for url in $(helm dependency list --max-col-width=2000 "$1" | grep -oE 'https?://[^[:space:]]+' | sort -u); do
    name=$(added_repository "${url%/}")
    if [[ -n $name ]]; then
      helm repo update "$name" || return
    elif ! helm repo add "aicr-dependency-$(cksum <<<"$url" | tr ' ' -)" "$url"; then
      say "error: a dependency's repository cannot be read; if it is private, run helm repo add first, or bundle with --vendor-charts"
      return 1
    fi
  done
}

# build_dependencies CHART fetches what Chart.lock lists, and leaves the user's list of repositories alone.
build_dependencies() (
  local dir
  dir=$(mktemp -d "$scratch/repositories.XXXXXX")
  cp "$(helm env HELM_REPOSITORY_CONFIG)" "$dir/repositories.yaml" 2>/dev/null || true
  export HELM_REPOSITORY_CONFIG=$dir/repositories.yaml HELM_REPOSITORY_CACHE=$dir/cache
  add_repositories "$1" && helm dependency build "$1"
)

is_in_git() { [[ -f $1/upstream.env && -n $(field "$1/upstream.env" GIT_REPO) ]]; }

# clone_chart FILE fills chart with the path of a chart that it takes from Git.
clone_chart() {
  local version repo clone
  version=$(field "$1" VERSION)
  repo=$(field "$1" GIT_REPO)
  clone=$(mktemp -d "$scratch/git.XXXXXX")
  chart=("$clone/$(field "$1" GIT_PATH)")
  run git init --quiet "$clone" || return
  if run git -C "$clone" fetch --quiet --depth=1 -- "$repo" "$version"; then
    version=FETCH_HEAD
  else
    run git -C "$clone" fetch --quiet --tags -- "$repo" '+refs/heads/*:refs/remotes/origin/*' || return
  fi
  run git -C "$clone" -c core.autocrlf=false checkout --quiet --detach "$version"
}

# locate_chart FOLDER fills chart with the arguments that name the folder if it is a chart, and otherwise its upstream chart.
locate_chart() {
  chart=("$1")
  if [[ -f $1/Chart.yaml ]]; then return 0; fi
  if ! is_in_git "$1"; then
    locate_published "$1/upstream.env"
    return
  fi
  clone_chart "$1/upstream.env" || return
  if lacks_dependencies "${chart[0]}"; then build_dependencies "${chart[0]}"; fi
}

# locate_published FILE does that for a chart in a repository or a registry.
locate_published() {
  local name repo
  name=$(field "$1" CHART)
  repo=$(field "$1" REPO)
  chart=("$name" "--version=$(field "$1" VERSION)")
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
  run kubectl apply --server-side --force-conflicts --field-manager=aicr --filename=- <"$1/bundle-namespace.yaml"
}

# create_namespace RELEASE NAMESPACE lets a release hold its own Namespace. Helm
# adopts one that exists, but fails on one that it created in the same step.
create_namespace() {
  if ! $dry_run && is_installed "$1" "$2"; then return; fi
  write_chart "$scratch/empty" ''
  run helm install "$1" "$scratch/empty" "--namespace=$2" --create-namespace || return
  run helm uninstall "$1" "--namespace=$2"
}
