duration: 100s
lock: {use: flawed.lua, options: {flaw: blind-renewal}}
clients:
  - {name: alice, work: 45s, rounds: 1}
  - {name: bob, start: 1s, work: 45s, rounds: 1}
faults: [{do: pause, target: alice, at: 12s, for: 40s}]
expect: {violates: [foreign-renewal], tolerates: [overlap, stale-write, silent-loss]}
