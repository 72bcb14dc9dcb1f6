duration: 100s
lock: {use: flawed.lua, timeout: 60s, options: {flaw: two-steps}}
clients:
  - {name: alice, work: 12s, rounds: 1}
  - {name: bob, start: 1s, work: 45s, rounds: 1}
faults: [{do: pause, target: alice, when: after GET in release, for: 40s}]
expect: {violates: [foreign-release], tolerates: [silent-loss]}
