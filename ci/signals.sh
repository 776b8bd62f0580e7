# Makes a script that is told to stop end everything that it started, and exit with code 3.
#
# GitHub's runner signals only a step's top process, and Bash runs no trap while a command is in the
# foreground. So a long command runs in the background, in a process group that can be ended whole.
# shellcheck shell=bash

# A script may change these: the signal for its commands, and a command to run once they are gone.
stop_signal=TERM
after_stop=true

# start COMMAND...: starts a command in a process group of its own.
start() {
  set -m
  "$@" </dev/null &
  set +m
}

# supervise COMMAND...: runs a command that may take long, and returns its exit code.
supervise() {
  start "$@"
  wait $!
}

# stop SIGNAL
stop() {
  local leaders groups tries
  # The runner sends a second signal a few seconds after the first.
  trap '' INT TERM HUP
  mapfile -t leaders < <(jobs -p)
  groups=("${leaders[@]/#/-}")
  kill -s "$stop_signal" -- "${groups[@]}" 2>/dev/null || true
  # A leader may be one of these scripts, which has groups of its own to end first.
  wait 2>/dev/null
  for ((tries = 0; tries < 10; ++tries)); do
    kill -0 -- "${groups[@]}" 2>/dev/null || break
    sleep 0.1
  done
  kill -s KILL -- "${groups[@]}" 2>/dev/null || true
  complain "stopped by SIG$1 before the end: cancelled, or out of time"
  "$after_stop" || true
  exit 3
}
trap 'stop INT' INT
trap 'stop TERM' TERM
trap 'stop HUP' HUP
