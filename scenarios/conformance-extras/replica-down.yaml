description: >-
  The only replica dies while nobody holds the lock. The wait that follows is the price of being
  safe in failover. Needs the topology `replicated`.
duration: 30s
redis: {topology: replicated}
clients:
  - {name: a, work: 1s, rounds: 1}
  - {name: b, start: 5s, work: 2s, think: 1s}
faults:
  - {do: crash, target: replica, at: 4s}
