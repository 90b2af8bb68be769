name: Release files

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - uses: actions/setup-python@v6
        with:
          python-version: '3.12'
      - run: cargo xtask dist --untried
      - name: Install the wheel and run the first example
        shell: bash
        run: |
          python -m pip install dist/*.whl
          shadecast --version
          python -I examples/python/catchment.py
      - uses: actions/upload-artifact@v4
        with:
          name: shadecast-${{ matrix.os }}
          path: dist
          if-no-files-found: error
