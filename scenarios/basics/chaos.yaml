description: Random pauses, crashes, partitions, delays and resets on five clients that share two locks.
duration: 10m
seeds: 50
clients:
  - {name: app, count: 5, threads: 2, locks: 2, wait: 0s..2m, work: 100ms..45s, think: 0s..5s}
faults:
  - {do: pause, target: holder, every: 1m..4m, for: 1s..50s}
  - {do: crash, target: random, every: 1m..5m, for: 1s..40s}
  - {do: partition, target: random, every: 1m..3m, for: 1s..60s}
  - {do: partition, target: holder, direction: replies, every: 2m..6m, for: 1s..40s}
  - {do: delay, target: random, every: 1m..3m, by: 100ms..5s, for: 1s..30s}
  - {do: delay, target: all, when: before acquire, chance: 0.02, by: 1s..40s}
  - {do: reset, target: random, every: 20s..2m}
  - {do: reset, target: all, when: after acquire, chance: 0.03}
  - {do: reset, target: all, when: after release, chance: 0.03}
  - {do: pause, target: all, when: before write, chance: 0.03, for: 20s..50s}
