description: >
  The same failover with `replica-acks: 1`: the replica that acknowledged is not the one promoted,
  and two hold the lock.
duration: 2m
redis: {topology: replicated, nodes: 3}
lock:
  options: {replica-acks: 1}
clients:
  - {name: first, start: 2s, work: 20s, rounds: 1}
  - {name: second, start: 11s, work: 20s, rounds: 1}
faults:
  - {do: partition, target: redis-3, from: primary, at: 1s, for: 9s}
  - {do: partition, target: first, at: 9s, for: 5s}
  - {do: failover, target: redis-3, at: 10s}
expect:
  violates: [overlap, silent-loss]
