in_own_scratch() {
  scratch=$(mktemp -d "$scratch/release.XXXXXX")
  keep_trying "$1"
}

started=()
trap 'kill ${started[@]+"${started[@]}"} 2>/dev/null; exit 130' INT TERM
waves=()
for folder in "${folders[@]}"; do waves+=("$(field "$folder/release.env" WAVE)"); done

failed=''
for wave in $(printf '%s\n' "${waves[@]}" | sort -nu); do
  members=() started=()
  for i in "${!folders[@]}"; do
    if [[ ${waves[i]} == "$wave" ]]; then members+=("${folders[i]}"); fi
  done
  say "wave $wave: ${members[*]##*/}"
  for i in "${!members[@]}"; do
    in_own_scratch "${members[i]}" >"$scratch/$i.out" 2>"$scratch/$i.err" &
    started+=("$!")
  done
  for i in "${!members[@]}"; do
    status=0
    wait "${started[i]}" || status=$?
    cat "$scratch/$i.err" >&2
    cat "$scratch/$i.out"
    if ((status)); then
      component=$(field "${members[i]}/release.env" COMPONENT)
      say "error: the component $component failed in ${members[i]##*/}"
      failed+=" $component"
    fi
  done
  if [[ -n $failed ]] && ! $best_effort; then break; fi
done
[[ -z $failed ]] || fail "these components failed:$failed"
