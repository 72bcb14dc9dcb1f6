description: >
  A promoted primary grants alone, and dies before the other replica has caught up with it. The
  grant is lost. Fencing keeps the resource safe.
duration: 2m
redis: {topology: replicated, nodes: 3}
clients:
  - {name: first, start: 6s, work: 20s, rounds: 1}
  - {name: second, start: 11s, work: 20s, rounds: 1}
faults:
  - {do: partition, target: redis-3, from: primary, at: 4s, for: 6s}
  - {do: failover, target: redis-2, at: 5s}
  - {do: partition, target: first, at: 9s, for: 10s}
  - {do: failover, at: 10s}
expect:
  violates: [overlap, silent-loss]
