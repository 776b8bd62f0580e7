# Sourced by every script here. Exit codes are umgate's: 1 regression, 2 bad input, 3 error.
# shellcheck shell=bash disable=SC2034 source-path=SCRIPTDIR # The scripts read what is set here.

set -euo pipefail
shopt -s inherit_errexit nullglob

# The scripts choose each command's format.
unset UMGATE_FORMAT

temporary=$(mktemp -d)
trap 'rm -rf "$temporary"' EXIT

# complain MESSAGE
complain() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
}

# die CODE MESSAGE
die() {
  complain "$2"
  exit "$1"
}

# shellcheck source=signals.sh
source "$(dirname "${BASH_SOURCE[0]}")/signals.sh"

# usage CODE: prints the comment that opens the script.
usage() {
  sed -n '2,/^$/s/^# \?//p' "$0"
  exit "$1"
}

# use_tree FOLDER: sets UMGATE_TREE, and `program` to the umgate that belongs to it.
use_tree() {
  [[ -f $1/CTestTestfile.cmake ]] ||
    die 2 "$1: is neither a build tree nor an installed one: it has no CTestTestfile.cmake"
  UMGATE_TREE=$(realpath -- "$1")
  export UMGATE_TREE
  program=$(realpath --canonicalize-missing -- "${UMGATE_PROGRAM:-$1/bin/umgate}")
  [[ -x $program ]] || die 2 "$program: is not a program; build it, or set UMGATE_PROGRAM"
}

# Sets `thresholds` to the paths in UMGATE_THRESHOLDS.
list_thresholds() {
  IFS=: read -ra thresholds <<<"${UMGATE_THRESHOLDS:-}"
  # As in umgate itself, a colon separates paths unless it is part of one that exists.
  if [[ -e ${UMGATE_THRESHOLDS:-} ]]; then thresholds=("$UMGATE_THRESHOLDS"); fi
}

# CTest and the reports run in other folders than the one that the user's paths start from.
make_thresholds_absolute() {
  local path absolute=()
  [[ -n ${UMGATE_THRESHOLDS:-} ]] || return 0
  list_thresholds
  for path in "${thresholds[@]}"; do
    [[ -e $path ]] || die 2 "UMGATE_THRESHOLDS: '$path' does not exist"
    absolute+=("$(realpath -- "$path")")
  done
  UMGATE_THRESHOLDS=$(IFS=: && echo "${absolute[*]}")
}

# Where nobody is watching, a machine that measured nothing must not be green.
default_to_strict() {
  export UMGATE_STRICT=${UMGATE_STRICT:-1} UMGATE_REQUIRE=${UMGATE_REQUIRE:-managed}
}

# inspect [OPTION...]: sets `info` to the JSON of `umgate info`, and returns that command's code.
inspect() {
  local code=0
  supervise "$program" info --format json "$@" >"$temporary/info" || code=$?
  info=$(<"$temporary/info")
  return "$code"
}

# info_text KEY: prints the string that `info` holds under a key, with its escapes as they are.
# A GPU node need not have jq or Python, and the keys that are read here each occur once.
info_text() {
  local pattern="\"${1//./\\.}\": *\"(([^\"\\\\]|\\\\.)*)\""
  if [[ $info =~ $pattern ]]; then echo "${BASH_REMATCH[1]}"; fi
}

# find_gpus: sets `gpus` to the UUIDs of all GPUs, or of UMGATE_DEVICE alone. Where they can't be
# listed or some are missing, it says why and returns umgate's code.
find_gpus() {
  local code=0 key=gpu.all seen
  [[ ${UMGATE_GPU_COUNT:-1} =~ ^[1-9][0-9]*$ ]] ||
    die 2 "UMGATE_GPU_COUNT: '$UMGATE_GPU_COUNT' is not a number of GPUs"
  if [[ -n ${UMGATE_DEVICE:-} ]]; then key=gpu.uuid; fi
  inspect || code=$?
  read -ra gpus <<<"$(info_text "$key")"
  if ((code != 0)); then
    info_text reason >&2
    return "$code"
  fi
  # A card that fell off the bus is simply absent, and the others would pass without it.
  seen=$(info_text gpu.count)
  if ((seen < ${UMGATE_GPU_COUNT:-1})); then
    echo "error: this machine should have $UMGATE_GPU_COUNT GPUs, and CUDA sees ${seen:-0}" >&2
    return 3
  fi
}

# Sets `deadline` to when the job will be killed, in seconds since 1970, or to nothing.
find_deadline() {
  deadline=${UMGATE_DEADLINE:-}
  [[ $deadline =~ ^([1-9][0-9]*)?$ ]] ||
    die 2 "UMGATE_DEADLINE: '$deadline' is not a time in seconds since 1970"
  if [[ -z $deadline && -n ${SLURM_JOB_ID:-} ]]; then
    deadline=$(SLURM_TIME_FORMAT=%s squeue --noheader --format=%e "--jobs=$SLURM_JOB_ID") || true
    # Slurm prints a word for a job that has no limit.
    [[ $deadline =~ ^[1-9][0-9]*$ ]] || deadline=
  fi
}

asked_patience=${UMGATE_PATIENCE:-}
default_patience=180

# fit_patience GPUS: sets UMGATE_PATIENCE for the next of this many GPUs. Together they may wait for
# half of the time to the deadline, which leaves the other half for measuring and for the reports.
fit_patience() {
  local wanted=${asked_patience:-$default_patience} share
  export UMGATE_PATIENCE=$asked_patience
  # umgate itself refuses a patience that is not a number.
  [[ -n $deadline && $wanted =~ ^([0-9]+)(\.[0-9]*)?$ ]] || return 0
  share=$(((deadline - $(date +%s)) / (2 * $1)))
  if ((share < 0)); then share=0; fi
  if ((10#${BASH_REMATCH[1]} > share)); then
    echo "note: the job's time limit cuts the patience from $wanted s to $share s"
    UMGATE_PATIENCE=$share
  fi
}
