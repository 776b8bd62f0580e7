name: umgate
description: Gate the cost of CUDA unified memory and host transfers on self-hosted runners

# umgate's own options come from UMGATE_* variables, so that one `env:` serves every job alike.
inputs:
  task:
    description: gate, calibrate, toolkits, plan, fleet, history or compare
    default: gate
  label:
    description: This runner's label in the runner list; it names the results
    default: runner
  tree:
    description: A build tree or an installed tree to use; with none, umgate is built here
    default: ''
  setup:
    description: Whether to install the build's dependencies first, as a hosted runner needs
    default: 'false'
  patience:
    description: Seconds that each GPU may wait for a slow host to recover; overrides UMGATE_PATIENCE
    default: ''
  job-minutes:
    description: The job's timeout-minutes; the patience is cut so that the job ends in time
    default: '60'
  scenarios:
    description: For calibrate, the scenarios and labels to calibrate again; with none, all
    default: ''
  runners:
    description: For plan, fleet and history, the runner list
    default: .github/umgate/runners.txt
  only:
    description: For plan, the labels to keep, separated by spaces; with none, all
    default: ''
  gate-result:
    description: For fleet, the result of the gate jobs, from `needs`
    default: ''
  before:
    description: For toolkits, the folder of the CUDA toolkit in use; for compare, the base commit
    default: ''
  after:
    description: For toolkits, the folder of the CUDA toolkit to try; for compare, the head commit
    default: ''
  branch:
    description: For history, the branch that keeps it
    default: ''
  token:
    description: For history, a token that may push to the branch
    default: ''
  max-age:
    description: For history, how long a runner may be silent before the page shows it red
    default: 36h
  build:
    description: For compare, the Bash commands that build a checkout
    default: ''
  program:
    description: For compare, the benchmark program's path within a checkout
    default: ''
  arguments:
    description: For compare, the program's arguments, separated by spaces
    default: ''
  options:
    description: For compare, options of `umgate compare`, separated by spaces
    default: ''

outputs:
  folder:
    description: The folder of results and reports, which lasts until the job ends
    value: ${{ steps.task.outputs.folder }}
  runners:
    description: From plan, the runner list as JSON for a matrix
    value: ${{ steps.task.outputs.runners }}

runs:
  using: composite
  steps:
    # Each artifact holds <label>/attempt-<n>/, so the layout does not depend on how many there are.
    - if: inputs.task == 'fleet' || inputs.task == 'history'
      uses: actions/download-artifact@v7
      with:
        pattern: umgate-gate-*
        merge-multiple: true
        path: ${{ runner.temp }}/umgate-received-${{ github.run_id }}-${{ github.run_attempt }}

    # With exec, the script is the process that the runner signals when it cancels the job.
    - id: task
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/main"
      env:
        INPUT_TASK: ${{ inputs.task }}
        INPUT_LABEL: ${{ inputs.label }}
        INPUT_TREE: ${{ inputs.tree }}
        INPUT_SETUP: ${{ inputs.setup }}
        INPUT_PATIENCE: ${{ inputs.patience }}
        INPUT_JOB_MINUTES: ${{ inputs.job-minutes }}
        INPUT_SCENARIOS: ${{ inputs.scenarios }}
        INPUT_RUNNERS: ${{ inputs.runners }}
        INPUT_ONLY: ${{ inputs.only }}
        INPUT_GATE_RESULT: ${{ inputs.gate-result }}
        INPUT_BEFORE: ${{ inputs.before }}
        INPUT_AFTER: ${{ inputs.after }}
        INPUT_BRANCH: ${{ inputs.branch }}
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_MAX_AGE: ${{ inputs.max-age }}
        INPUT_BUILD: ${{ inputs.build }}
        INPUT_PROGRAM: ${{ inputs.program }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_OPTIONS: ${{ inputs.options }}

    # On red too, and when the job is cancelled or runs out of time.
    - if: always() && steps.task.outputs.artifact != ''
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.task.outputs.artifact }}
        path: ${{ steps.task.outputs.upload }}
