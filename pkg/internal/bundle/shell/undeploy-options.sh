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
make_scratch
