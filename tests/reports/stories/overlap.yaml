duration: 100s
lock: {use: flawed.lua}
clients:
  - {name: alice, work: 45s, rounds: 1}
  - {name: bob, start: 1s, work: 45s, rounds: 1}
faults:
  - {do: partition, target: alice, at: 12s, for: 60s}
  - {do: reset, target: bob, at: 5s}
expect: {violates: [overlap], tolerates: [stale-write, silent-loss]}
