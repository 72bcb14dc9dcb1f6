description: >
  The same failover with `replica-acks: 0`: the grant is lost, and two hold the lock.
duration: 2m
redis: {topology: replicated}
lock:
  options: {replica-acks: 0}
clients:
  - {name: first, start: 2s, work: 20s, rounds: 1}
  - {name: second, start: 10100ms, work: 20s, rounds: 1}
faults:
  - {do: partition, target: replica, from: primary, at: 1s, for: 9s}
  - {do: partition, target: first, at: 9s, for: 5s}
  - {do: failover, at: 10s}
expect:
  violates: [overlap, silent-loss]
