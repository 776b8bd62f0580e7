# Writes tight bounds for each GPU, as artifacts. ci/fetch-calibrations copies them into a checkout.
name: umgate calibrate

# Only by hand, on machines known to be healthy: whatever is measured becomes the standard.
on:
  workflow_dispatch:
    inputs:
      only:
        description: Labels from the runner list, separated by spaces; blank for all
        type: string
      scenarios:
        description: Scenarios or groups to calibrate again, separated by commas; blank for all
        type: string

permissions:
  contents: read

# Keep these the same as in umgate.yml.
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
          only: ${{ inputs.only }}

  calibrate:
    name: calibrate ${{ matrix.runner.label }}
    needs: plan
    strategy:
      fail-fast: false
      matrix:
        runner: ${{ fromJSON(needs.plan.outputs.runners) }}
    runs-on: ${{ matrix.runner.label }}
    timeout-minutes: 240
    env:
      UMGATE_MACHINE: ${{ matrix.runner.machine }}
      UMGATE_GPU_COUNT: ${{ matrix.runner.gpus }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: YOUR-ORG/umgate/ci/action@main
        with:
          task: calibrate
          label: ${{ matrix.runner.label }}
          scenarios: ${{ inputs.scenarios }}
          # The same as timeout-minutes above.
          job-minutes: 240
