description: Over a million events in one seed, with many violations of several properties.
duration: 90m
lock: {use: redisson, lease: 3s, timeout: 300ms}
clients: [{name: app, count: 12, locks: 4, work: 5ms..50ms, think: 0s..350ms}]
faults:
  - {do: pause, target: holder, every: 20s..2m, for: 1s..5s}
  - {do: crash, target: holder, every: 1m..5m, for: 1s..4s}
  - {do: partition, target: random, every: 20s..2m, for: 1s..6s}
  - {do: reset, target: all, when: after acquire, chance: 0.0003}
