# Builds umgate from the source that GitHub fetched along with the action.
# shellcheck shell=bash source-path=SCRIPTDIR

# shellcheck source=github.sh
source "$GITHUB_ACTION_PATH/github.sh"

# build TREE [CMAKE_OPTION...]
build() (
  cd "$ci/.." || exit
  if [[ $INPUT_SETUP == true ]]; then
    scripts/setup
    # shellcheck source=/dev/null # An installed tree has this script, and not that one.
    source scripts/tools.sh
    use_toolchain
  fi
  cmake -S . -B "$@"
  cmake --build "$1" --target umgate --parallel "$(nproc)"
)

# Sets what use_tree sets, from the input or from a new build.
find_or_build_tree() {
  if [[ -z $INPUT_TREE ]]; then supervise build "$scratch/build"; fi
  use_tree "${INPUT_TREE:-$scratch/build}"
}
