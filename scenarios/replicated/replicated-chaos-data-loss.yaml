description: >
  Primaries and replicas also restart empty, and keys are evicted. Holders can be deceived, but
  tokens keep growing and fencing keeps the resource safe.
duration: 5m
seeds: 3
redis: {topology: replicated, nodes: 3, replication-lag: 1ms..50ms}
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
  - {do: partition, target: replica, from: primary, every: 1m..2m, for: 1s..40s}
  - {do: crash, target: replica, every: 1m..4m, for: 1s..40s}
  - {do: crash, target: primary, every: 2m..5m, for: 1s..20s}
  - {do: evict, every: 1m..4m}
  - {do: failover, at: 30s..4m}
expect:
  tolerates: [overlap, silent-loss]
