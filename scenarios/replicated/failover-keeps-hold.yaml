description: >
  The primary dies during a hold. The holder keeps the lock on the promoted replica, which goes on
  granting alone.
duration: 2m
redis: {topology: replicated}
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: failover, at: 15s}
expect:
  limits: {lost-holds: 0, hand-over-max: 10ms}
