# Copy to .github/workflows/, and set the repository variable PORTFIX_SOURCE to what pip should install portfix from.
name: portfix

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  # Fails a pull request only for the lines that it changes.
  gate:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      SOURCE: ${{ vars.PORTFIX_SOURCE }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - run: pipx install "$SOURCE"
      - run: portfix check --diff-base "$BASE" --output-format github

  # Shows all findings under code scanning, and never fails for them.
  scan:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      security-events: write
    env:
      SOURCE: ${{ vars.PORTFIX_SOURCE }}
    steps:
      - uses: actions/checkout@v4
      - run: pipx install "$SOURCE"
      - run: portfix check --exit-zero --output-format sarif > portfix.sarif
      - uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: portfix.sarif

  # Builds a migrated project for AMD and runs its tests at both wave sizes, on a machine without a GPU.
  emulate:
    runs-on: ubuntu-latest
    container: rocm/dev-ubuntu-24.04:6.4
    env:
      SOURCE: ${{ vars.PORTFIX_SOURCE }}
    steps:
      - run: apt-get update && apt-get install -y cmake g++ git pipx
      - uses: actions/checkout@v4
      - run: PIPX_BIN_DIR=/usr/local/bin pipx install "$SOURCE"
      - run: cmake -B amd -DUSE_HIP=ON "-DCMAKE_HIP_ARCHITECTURES=gfx942;gfx1100" && cmake --build amd
      - run: portfix run --arch gfx942 -- ctest --test-dir amd --output-on-failure
      - run: portfix run --arch gfx1100 -- ctest --test-dir amd --output-on-failure
