# Copy this to .github/workflows/locks.yml. It expects locksim's source in vendor/locksim, as a
# submodule or a copy, and your scenarios in locks/.
name: locks

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  locksim:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true

      - name: Build locksim
        run: |
          vendor/locksim/.ci/packages build
          make -C vendor/locksim -j"$(nproc)" build/locksim

      # Runs on main don't compare, so merging a deliberate change moves the baseline.
      - name: Fetch the timings of main
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v4
        with:
          path: baseline
          key: locksim-baseline-${{ github.event.pull_request.base.sha }}
          restore-keys: locksim-baseline-

      - name: Run the scenarios
        shell: bash
        run: |
          compare=()
          if [ -f baseline/history.db ]; then
            compare=(--baseline baseline/history.db --tolerance 10%)
          fi
          vendor/locksim/build/locksim run locks --out results --keep failing "${compare[@]}"

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('results/summary.md') != '' }}
        run: cat results/summary.md >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the report and the history
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: locksim
          path: results

      - name: Make this run the baseline
        if: github.event_name == 'push'
        run: mkdir baseline && cp results/history.db baseline

      - name: Store the baseline
        if: github.event_name == 'push'
        uses: actions/cache/save@v4
        with:
          path: baseline
          key: locksim-baseline-${{ github.sha }}
