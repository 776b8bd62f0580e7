# Builds a pull request and its base, and compares their Google Benchmark or nvbench programs.
#
# It runs on GitHub's machines until the repository's variable UMGATE_RUNNER names one of yours.
# That machine then runs whatever a pull request holds: first read "Forks and self-hosted runners" in
# umgate's docs/ci.md.
name: umgate compare

# Never pull_request_target, which would give a fork's code your secrets.
on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: umgate-compare-${{ github.ref }}
  cancel-in-progress: true

jobs:
  compare:
    # This keeps an honest fork off your runner. It is no defence, since a fork can edit this file.
    if: vars.UMGATE_RUNNER == '' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ${{ vars.UMGATE_RUNNER || 'ubuntu-24.04' }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          # The pull request's merge, and its base.
          fetch-depth: 2
      - uses: YOUR-ORG/umgate/ci/action@main
        with:
          task: compare
          setup: ${{ vars.UMGATE_RUNNER == '' }}
          # Yours to change: how to build a checkout, and the program that this makes.
          build: cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build --parallel "$(nproc)"
          program: build/benchmarks
          # For that program, as --benchmark_filter=sort, and for umgate, as --tolerance 10%.
          arguments: ''
          options: ''
          # The same as timeout-minutes above.
          job-minutes: 60
