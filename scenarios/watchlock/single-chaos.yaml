description: >
  Every fault that leaves Redis its data and keeps clocks within the drift allowance. No property
  is violated.
duration: 5m
seeds: 6
redis: {persistence: aof}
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
  - {do: pause, target: holder, part: watchdog, every: 1m..4m, for: 1s..50s}
  - {do: pause, target: waiter, part: worker, every: 1m..4m, for: 1s..50s}
  - {do: crash, target: holder, part: worker, every: 1m..4m, for: 1s..20s}
  - {do: cancel, target: all, when: after acquire, chance: 0.03}
  - {do: cancel, target: holder, every: 1m..4m}
  - {do: partition, target: holder, direction: replies, every: 2m..5m, for: 1s..40s}
  - {do: delay, target: random, every: 1m..4m, by: 100ms..5s, for: 1s..30s}
  - {do: delay, target: all, when: before renew, chance: 0.05, by: 1s..40s}
  - {do: reset, target: all, when: before any, chance: 0.02}
  - {do: clock-jump, target: random, every: 1m..4m, by: -1h..1h}
  - {do: clock-drift, target: random, every: 2m..4m, rate: 0.992, for: 10s..2m}
  - {do: pause, target: redis, every: 2m..5m, for: 100ms..40s}
  - {do: crash, target: redis, every: 3m..6m, for: 100ms..30s}
  - {do: flush-scripts, every: 30s..3m}
  - {do: fill-memory, every: 2m..5m, for: 1s..30s}
