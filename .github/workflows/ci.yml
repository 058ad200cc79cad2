name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      # With it, scripts/test fetches ntfy and Temporal.
      - uses: mamba-org/setup-micromamba@v2
      - name: Install the servers and programs that the tests drive
        working-directory: scripts
        run: sudo python3 -B -c "import bootstrap; bootstrap.install_peers()"
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: scripts/check
      # With CI set a skip fails, and the data sets of GILLIE_TEST_DATA are not here.
      - run: env -u CI scripts/test tests --numprocesses=logical --dist=loadfile

  # Most suites need servers or a sandbox that only Linux has. These do not.
  others:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install as a user does, and use a new home
        env:
          GILLIE_HOME: ${{ runner.temp }}/home
          GILLIE_WORKSPACE: ${{ runner.temp }}/workspace
        run: |
          python scripts/bootstrap.py run todo add "Buy milk"
          python scripts/bootstrap.py run log --verify
      - run: env -u CI python scripts/bootstrap.py test tests/core tests/journal tests/text tests/times tests/test_manual.py
