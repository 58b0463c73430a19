failed=''
for folder in "${folders[@]}"; do
  if keep_trying "$folder"; then continue; fi
  component=$(field "$folder/release.env" COMPONENT)
  say "error: the component $component failed in ${folder##*/}"
  failed+=" $component"
  $best_effort || exit 1
done
[[ -z $failed ]] || fail "these components failed:$failed"
