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
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        node: [20, 22, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          # npm clones this repository to install from it.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
          cache-dependency-path: "**/package-lock.json"
      - name: Install what the tests need
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq -y bubblewrap git-lfs maven postgresql redis-server
          # Ubuntu otherwise denies bubblewrap its user namespace.
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Put Chrome on PATH, for the dashboard's tests
        if: runner.os == 'macOS'
        run: |
          mkdir "$RUNNER_TEMP/bin"
          cat > "$RUNNER_TEMP/bin/google-chrome" <<'END'
          #!/bin/sh
          exec "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" "$@"
          END
          chmod +x "$RUNNER_TEMP/bin/google-chrome"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: npm ci --engine-strict
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test
        if: runner.os == 'Linux'
      # macOS has no bubblewrap, so the tests that need it must be able to skip.
      - run: CI= npm test
        if: runner.os == 'macOS'
      - run: node scripts/try-installs.js
