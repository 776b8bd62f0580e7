# umgate's own tests, on the simulator. The workflows that gate a GPU are in ci/workflows.
name: CI

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    runs-on: ubuntu-24.04
    # The system that .ci/run is written for. Ubuntu's Chromium is a snap, and its clang is newer.
    container: debian:12
    timeout-minutes: 90
    env:
      KEYRING: https://developer.download.nvidia.com/compute/cuda/repos/debian12/x86_64/cuda-keyring_1.1-1_all.deb
    steps:
      # Before the checkout, which without git would have no history.
      - run: apt-get update && apt-get install -y bzip2 ca-certificates curl g++ git
      - run: curl -fsSL -o /tmp/keyring.deb "$KEYRING" && dpkg -i /tmp/keyring.deb
      - run: apt-get update && apt-get install -y cuda-minimal-build-13-0 cuda-nvtx-13-0
      - run: echo /usr/local/cuda/bin >>"$GITHUB_PATH"
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      # The workspace belongs to the runner's user, and the container's is root.
      - run: git config --global --add safe.directory '*'
      - run: bash .ci/run
