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
