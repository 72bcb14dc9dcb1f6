description: >
  Of two replicas, the one that is cut off is promoted. By default a grant waits for both, so nobody
  is deceived.
duration: 2m
redis: {topology: replicated, nodes: 3}
clients:
  - {name: first, start: 2s, work: 20s, rounds: 1}
  - {name: second, start: 11s, work: 20s, rounds: 1}
faults:
  - {do: partition, target: redis-3, from: primary, at: 1s, for: 9s}
  - {do: partition, target: first, at: 9s, for: 5s}
  - {do: failover, target: redis-3, at: 10s}
expect:
  limits: {lost-holds: 0}
