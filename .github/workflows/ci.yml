name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    # As root on Debian, the xtask installs the browsers and the drivers that the tests need.
    container:
      image: rust:1.96-bookworm
      options: --shm-size=2g
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup component add clippy rustfmt
      - run: .ci/run
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: screenshots
          path: test-output/**/*.png
