usage() {
  cat <<'TEXT'
Usage: undeploy.sh [--dry-run]

Uninstalls this bundle's releases in reverse order, and touches nothing else.

  --dry-run  print the commands and change nothing
TEXT
}

for option in "$@"; do
  case $option in
  --dry-run) dry_run=true ;;
  -h | --help) usage && exit ;;
  *) refuse "error: unknown option $option" ;;
  esac
done

find_folders
for ((i = ${#folders[@]} - 1; i >= 0; i--)); do
  settings=${folders[i]}/release.env
  say "==> ${folders[i]##*/}"
  if ! run helm uninstall "$(field "$settings" RELEASE)" "--namespace=$(field "$settings" NAMESPACE)" --ignore-not-found --wait; then
    say "error: the component $(field "$settings" COMPONENT) failed in ${folders[i]##*/}"
    exit 1
  fi
done
