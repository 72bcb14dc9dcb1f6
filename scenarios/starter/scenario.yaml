name: starter
description: Three clients share a lock, while its holders are paused and killed.
duration: 10m
seeds: 10

lock:
  use: lock.lua
  lease: 30s
  renew-every: 10s # `never` for a fixed lease
  retry-every: 500ms

clients:
  - {name: app, count: 3, work: 5s..45s, think: 0s..60s} # A..B is drawn afresh each time

faults: # `locksim list` names them all
  - {do: pause, target: holder, every: 1m..3m, for: 1s..60s}
  - {do: crash, target: holder, every: 2m..5m, for: 10s}

expect: # any violation that isn't listed here fails the scenario
  tolerates: []
