name: quorum-erosion-repaired
description: >-
  The same schedule as broken.yaml. While a majority confirms the lock, renewal restores the key
  wherever it is missing.
  https://github.com/go-redsync/redsync/issues/149
lock: {use: repaired.lua}
duration: 3m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: a, work: 2m, rounds: 1}
faults:
  - {do: crash, target: redis-2, at: 15s, for: 1s}
  - {do: crash, target: redis-3, at: 75s, for: 1s}
