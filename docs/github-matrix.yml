# A nightly search on four machines. Copy this to .github/workflows/. It expects locksim's source in
# vendor/locksim, as a submodule or a copy, and your scenarios in locks/.
name: lock search

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: vendor/locksim/.ci/packages build && make -C vendor/locksim -j"$(nproc)"
      # The verdict is the merge's to give, so only bad input stops a shard's job.
      - run: |
          vendor/locksim/build/locksim run locks --seeds 100000 --time-limit 1h --keep failing \
            --shard ${{ matrix.shard }}/${{ strategy.job-total }} --out shard --no-report ||
            [ $? -ne 2 ]
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard

  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: vendor/locksim/.ci/packages build && make -C vendor/locksim -j"$(nproc)"
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - run: vendor/locksim/build/locksim merge shards/* --out results
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: locksim
          path: results
