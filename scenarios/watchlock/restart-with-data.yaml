description: >
  Redis restarts from its append-only file. The holder keeps the lock, and nobody waits for old
  leases.
duration: 2m
redis: {persistence: aof}
clients:
  - {name: first, work: 20s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: crash, target: redis, at: 8s, for: 5s}
expect:
  limits: {lost-holds: 0, hand-over-max: 10ms}
