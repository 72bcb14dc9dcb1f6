duration: 60s
lock: {use: redlock, renew-every: never, retry-every: 1s}
redis: {topology: quorum, nodes: 3}
clients:
  - {name: alice, work: 20s, rounds: 1}
  - {name: bob, start: 8s, work: 2s, rounds: 1}
faults:
  - {do: crash, target: redis-1, at: 5s, for: 1s}
  - {do: crash, target: redis-2, at: 5s, for: 1s}
expect: {violates: [overlap], tolerates: [silent-loss, stale-write]}
