duration: 100s
lock: {use: flawed.lua, options: {flaw: counter}}
clients:
  - {name: alice, rounds: 3}
  - {name: bob, start: 20s, rounds: 1}
faults: [{do: crash, target: redis, at: 10s, for: 1s}]
expect: {violates: [token-order]}
