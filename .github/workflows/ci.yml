name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_TERM_COLOR: always
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      CHROMIUM: /usr/bin/google-chrome
      CARGO_TARGET_DIR: ${{ github.workspace }}/target
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --component clippy,rustfmt
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  # Windows has Direct3D's software driver, and macOS a virtual Metal device.
  others:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, install: choco install ffmpeg }
          - { os: macos-latest, install: brew install ffmpeg }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN"
      - uses: Swatinem/rust-cache@v2
      - run: ${{ matrix.install }}
      - run: scripts/test

  demo:
    if: github.event_name == 'push'
    needs: linux
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.publish.outputs.page_url }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN"
      - uses: Swatinem/rust-cache@v2
      - run: scripts/web --game --no-serve
      - uses: actions/upload-pages-artifact@v4
        with:
          path: site
      - id: publish
        uses: actions/deploy-pages@v4
