duration: 60s
lock: {use: flawed.lua}
redis: {topology: replicated, nodes: 2, replication-lag: 10s}
clients:
  - {name: alice, work: 20s, rounds: 1}
  - {name: bob, start: 3s, work: 2s, rounds: 1}
faults: [{do: failover, at: 2s}]
expect: {violates: [overlap], tolerates: [silent-loss, stale-write]}
