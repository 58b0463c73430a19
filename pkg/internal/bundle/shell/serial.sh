failed=''
for folder in "${folders[@]}"; do
  name=${folder##*/}
  say "==> $name"
  attempt=0
  until install "$folder"; do
    if ((++attempt > retries)); then
      component=$(field "$folder/release.env" COMPONENT)
      say "error: the component $component failed in $name"
      failed+=" $component"
      $best_effort || exit 1
      break
    fi
    pause=$((attempt < 5 ? 5 * attempt * attempt : 120))
    say "$name failed; retry $attempt of $retries in ${pause}s"
    sleep "$pause"
  done
done
[[ -z $failed ]] || fail "these components failed:$failed"
