name: qualify

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  qualify:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
      - uses: actions/cache@v4
        with:
          path: ~/.cache/aicr-tools
          key: tools-${{ runner.arch }}-${{ hashFiles('Makefile', 'tests/internal/tools/programs.go') }}
      - name: Let the e2e suite make its network namespace
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # Without the reference data, the tests that compare with it skip.
      - run: make qualify
