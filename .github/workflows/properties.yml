name: Properties

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:
    inputs:
      seed:
        description: The seed of a run to replay; blank for a fresh one
        required: false

permissions:
  contents: read

jobs:
  properties:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    env:
      PROPTEST_CASES: 2000
      PROPTEST_RNG_SEED: ${{ inputs.seed || github.run_id }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - name: Say how to replay this run
        run: |
          echo "To replay at $GITHUB_SHA:" \
            "\`PROPTEST_RNG_SEED=$PROPTEST_RNG_SEED PROPTEST_CASES=$PROPTEST_CASES cargo test --workspace --all-features\`" |
            tee -a "$GITHUB_STEP_SUMMARY"
      - run: cargo test --workspace --all-features --no-fail-fast -- --include-ignored

  benchmarks:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup default stable
      - name: Run each benchmark once
        run: cargo bench -p benches -- --test

  fuzzing:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        target: [expression, model, log, readings]
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install nightly --profile minimal && cargo +nightly install --locked cargo-fuzz
      - name: Run the commands of the fuzzers' README on this target
        working-directory: crates/petriscope
        run: sed -n '/^```sh/,/^```$/{//!p}' fuzz/README.md | sed 's/\bmodel\b/${{ matrix.target }}/g' | bash -e
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: ${{ matrix.target }}
          path: crates/petriscope/fuzz/artifacts
