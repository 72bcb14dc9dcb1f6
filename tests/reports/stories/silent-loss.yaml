duration: 100s
lock: {use: flawed.lua}
clients: [{name: alice, work: 45s, rounds: 1}]
faults: [{do: evict, at: 12s}]
expect: {violates: [silent-loss]}
