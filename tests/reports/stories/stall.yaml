duration: 100s
lock: {use: flawed.lua, options: {flaw: sleepy}}
clients:
  - {name: alice, work: 2s, rounds: 1}
  - {name: bob, start: 1s, rounds: 1}
expect: {violates: [stall]}
