# uninstall FOLDER
uninstall() {
  local release namespace
  release=$(field "$1/release.env" RELEASE)
  namespace=$(field "$1/release.env" NAMESPACE)
  if [[ -n $(field "$1/release.env" HOLDS_NAMESPACE) ]]; then spare_namespace "$release" "$namespace" || return; fi
  run helm uninstall "$release" "--namespace=$namespace" --ignore-not-found --wait
}

for ((i = ${#folders[@]} - 1; i >= 0; i--)); do
  folder=${folders[i]}
  say "==> ${folder##*/}"
  uninstall "$folder" || fail "the component $(field "$folder/release.env" COMPONENT) failed in ${folder##*/}"
done
