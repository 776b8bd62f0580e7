# The runner list: a line for each runner or pool, as `LABEL [pool] [gpus=N]`.
# shellcheck shell=bash disable=SC2034 # The tasks read what is set here.

# read_runners FILE: sets `labels`, and `entry_of` to each label's entry in a job matrix.
read_runners() {
  local line number=0 words word label machine count
  local -A seen
  labels=()
  declare -gA entry_of
  [[ -f $1 ]] || die 2 "$1: there is no such runner list"
  while IFS= read -r line || [[ -n $line ]]; do
    # Editors on Windows may begin a file with a byte-order mark.
    if ((++number == 1)); then line=${line#$'\xEF\xBB\xBF'}; fi
    IFS=$' \t\r' read -ra words <<<"${line%%#*}"
    ((${#words[@]} > 0)) || continue
    label=${words[0]} machine='' count=''
    check_label "$label" "$1:$number"
    # GitHub ignores a label's case.
    [[ -z ${seen[${label,,}]:-} ]] || die 2 "$1:$number: '$label' is listed twice"
    seen[${label,,}]=yes
    for word in "${words[@]:1}"; do
      if [[ $word == pool ]]; then
        machine=$label
      elif [[ $word =~ ^gpus=([1-9][0-9]*)$ ]]; then
        count=${BASH_REMATCH[1]}
      else
        die 2 "$1:$number: '$word' is neither 'pool' nor 'gpus=N'; give each label its own line"
      fi
    done
    labels+=("$label")
    entry_of[$label]="{\"label\":\"$label\",\"machine\":\"$machine\",\"gpus\":\"$count\"}"
  done <"$1"
  ((${#labels[@]} > 0)) || die 2 "$1: lists no runner"
}
