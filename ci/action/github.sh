# The job's log, summary, annotations, outputs and artifact.
# shellcheck shell=bash source-path=SCRIPTDIR disable=SC2034 # The tasks read what is set here.

ci=$(realpath "$GITHUB_ACTION_PATH/..")
# shellcheck source=../common.sh
source "$ci/common.sh"

# New for each step: a self-hosted runner keeps whatever it could not delete after the last job.
scratch=$(mktemp -d "$RUNNER_TEMP/umgate-XXXXXXXX")
annotations=$scratch/annotations
upload=$scratch/upload
# Where action.yml puts the gate jobs' artifacts.
received=$RUNNER_TEMP/umgate-received-$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT
mkdir "$upload"
touch "$annotations"

# The log quotes inputs and users' files. The runner takes none of it for a command until `finish`
# prints the token, and with one stream nothing can overtake that line.
token=$(</proc/sys/kernel/random/uuid)
exec 2>&1
echo "::stop-commands::$token"

finish() {
  local code=$?
  rm -rf "$temporary"
  # The upload follows links, and would hold a run twice through `latest`.
  find "$upload" -type l -delete
  if ((code != 0)) && ! grep -q '^::error' "$annotations"; then
    complain "umgate stopped with code $code; the reason is in the log"
  fi
  printf '\n::%s::\n' "$token"
  cat "$annotations"
}
trap finish EXIT

# complain MESSAGE: replaces the plain one, so that an error reaches the annotations and the summary.
complain() {
  local text=${1//[[:cntrl:]]/ }
  echo "error: $text"
  echo "::error title=umgate::${text//%/%25}" >>"$annotations"
  # Markdown shows an indented line as it is.
  printf '\n**Error**\n\n    %s\n\n' "$text" >>"$GITHUB_STEP_SUMMARY"
}

# check_label LABEL WHERE: a label also names folders and artifacts, and goes into JSON as it is.
check_label() {
  local LC_ALL=C
  [[ $1 =~ ^[A-Za-z0-9][A-Za-z0-9._-]*$ ]] ||
    die 2 "$2: '$1' must start with a letter or digit, and hold only those and . _ -"
}

# keep NAME [SUBFOLDER]: sets `folder`, which is uploaded however the step ends. A re-run may see
# the artifacts of earlier attempts, so each attempt has names of its own.
keep() {
  folder=$upload${2:+/$2}
  mkdir -p "$folder"
  printf '%s\n' "artifact=umgate-$1-attempt-$GITHUB_RUN_ATTEMPT" "upload=$upload" \
    "folder=$folder" >>"$GITHUB_OUTPUT"
}

# supervise_then FUNCTION COMMAND...: runs a long command, and sets `status` if it fails. Then it
# calls the function, even if the job was cancelled meanwhile.
supervise_then() {
  after_stop=$1
  supervise "${@:2}" || status=$?
  after_stop=true
  "$1"
}

# write_reports REPORT_COMMAND...
write_reports() {
  "$@" --format annotations >>"$annotations"
  "$@" --format markdown >>"$GITHUB_STEP_SUMMARY"
  "$@" --format html --output "$folder/report.html"
  "$@" --format junit --output "$folder/junit.xml"
  "$@" --format benchmark-action --output "$folder/benchmark.json"
}

check_label "$INPUT_LABEL" "the input 'label'"
[[ $INPUT_JOB_MINUTES =~ ^[1-9][0-9]{0,5}$ ]] ||
  die 2 "the input 'job-minutes': '$INPUT_JOB_MINUTES' is not a number of minutes"
[[ $INPUT_PATIENCE =~ ^[0-9]*$ ]] ||
  die 2 "the input 'patience': '$INPUT_PATIENCE' is not a number of seconds"
export UMGATE_DEADLINE=${UMGATE_DEADLINE:-$(($(date +%s) + 60 * INPUT_JOB_MINUTES))}
export UMGATE_PATIENCE=${INPUT_PATIENCE:-${UMGATE_PATIENCE:-}}
make_thresholds_absolute
# A user's own benchmarks have no group `managed`, and a pull request may rename one.
if [[ $INPUT_TASK != compare ]]; then default_to_strict; fi
