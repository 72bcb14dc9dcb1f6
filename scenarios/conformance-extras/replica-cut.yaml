description: >-
  The only replica is cut off for 30 s while nobody holds the lock. Any wait that follows is the price
  of being safe in failover. Needs the topology `replicated`.
duration: 45s
redis: {topology: replicated}
clients:
  - {name: a, work: 1s, think: 5s}
faults:
  - {do: partition, target: replica, from: primary, at: 4s, for: 30s}
