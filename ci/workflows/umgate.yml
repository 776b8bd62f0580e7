# Gates every runner in .github/umgate/runners.txt, and merges the results.
name: umgate

# Never add pull_request or pull_request_target: a fork's code would run on your machines.
on:
  workflow_dispatch:
  schedule:
    - cron: 17 3 * * *
  push:
    branches: [main]
    paths: [.github/umgate/**, .github/workflows/umgate.yml]

permissions:
  contents: read

# Options go here, not in a job: the fleet job judges the results again, and must agree.
# Once every runner is calibrated, require `managed,calibration`.
env:
  UMGATE_STRICT: '1'
  UMGATE_REQUIRE: managed
  UMGATE_THRESHOLDS: .github/umgate

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    outputs:
      runners: ${{ steps.plan.outputs.runners }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - id: plan
        uses: YOUR-ORG/umgate/ci/action@main
        with:
          task: plan

  gate:
    name: gate ${{ matrix.runner.label }}
    needs: plan
    strategy:
      fail-fast: false
      matrix:
        runner: ${{ fromJSON(needs.plan.outputs.runners) }}
    runs-on: ${{ matrix.runner.label }}
    timeout-minutes: 60
    env:
      UMGATE_MACHINE: ${{ matrix.runner.machine }}
      UMGATE_GPU_COUNT: ${{ matrix.runner.gpus }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: YOUR-ORG/umgate/ci/action@main
        with:
          task: gate
          label: ${{ matrix.runner.label }}
          # The same as timeout-minutes above.
          job-minutes: 60

  fleet:
    needs: gate
    # Also on a cancelled run, which is how to stop waiting for a runner that is offline.
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: YOUR-ORG/umgate/ci/action@main
        with:
          task: fleet
          setup: true
          gate-result: ${{ needs.gate.result }}

  # Runs only if the repository's variable UMGATE_HISTORY_BRANCH names a branch for it.
  history:
    needs: gate
    if: always() && vars.UMGATE_HISTORY_BRANCH != ''
    # The only job that may write, and so never on one of the GPU machines.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: write
      pages: write
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: YOUR-ORG/umgate/ci/action@main
        with:
          task: history
          setup: true
          branch: ${{ vars.UMGATE_HISTORY_BRANCH }}
          token: ${{ github.token }}
      # A workflow's own push does not make GitHub Pages publish.
      - if: always() && vars.UMGATE_HISTORY_PAGES == 'true'
        run: gh api --method POST "repos/$GITHUB_REPOSITORY/pages/builds"
        env:
          GH_TOKEN: ${{ github.token }}
