description: >
  Servers restart empty and evict keys. Holders can be deceived, but tokens keep growing and fencing
  keeps the resource safe.
duration: 5m
seeds: 3
redis: {topology: quorum, nodes: 3}
clients:
  - {name: app, count: 3, threads: 2, locks: 2, wait: 0s..2m, work: 100ms..45s, think: 0s..5s}
  - {name: nested, locks: 2, wait: 10s..1m, work: 1s..25s, think: 0s..20s, reenter: 2, extend-after: 0s..20s}
faults:
  - {do: pause, target: holder, every: 1m..4m, for: 1s..50s}
  - {do: crash, target: random, every: 1m..5m, for: 1s..40s}
  - {do: partition, target: random, every: 1m..4m, for: 1s..60s}
  - {do: delay, target: all, when: before acquire, chance: 0.01, by: 1s..40s}
  - {do: reset, target: all, when: after any, chance: 0.02}
  - {do: pause, target: all, when: before write, chance: 0.05, for: 20s..50s}
  - {do: partition, target: redis, every: 2m..8m, for: 1s..40s}
  - {do: crash, target: redis, every: 2m..8m, for: 1s..40s}
  - {do: evict, target: redis, every: 2m..8m}
expect:
  tolerates: [overlap, silent-loss]
