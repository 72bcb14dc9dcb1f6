duration: 100s
lock: {use: flawed.lua}
clients:
  - {name: alice, work: 12s, rounds: 1}
  - {name: bob, start: 1s, work: 2s, rounds: 1}
  - {name: bystander, locks: [another]}
faults:
  - {do: pause, target: alice, when: before write, for: 40s}
  - {do: pause, target: bystander, at: 20s, for: 5s}
expect: {violates: [stale-write], tolerates: [silent-loss]}
