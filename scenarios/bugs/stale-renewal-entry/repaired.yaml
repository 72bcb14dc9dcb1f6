name: stale-renewal-entry-repaired
description: >-
  The same schedule as broken.yaml. A watchdog takes its entry out of the table however it ends.
  https://github.com/redisson/redisson/issues/2515
lock: {use: repaired.lua}
duration: 2m
clients:
  - {name: a, work: 50s, rounds: 2}
faults:
  - {do: partition, target: a, at: 5s, for: 40s}
expect:
  tolerates: [silent-loss] # of the first hold
