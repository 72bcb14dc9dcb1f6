description: >
  The replica is down when the client connects, comes back, is cut off and is promoted. The client
  has counted it by then.
duration: 2m
redis: {topology: replicated}
clients:
  - {name: first, start: 1s, work: 5s, think: 14s, rounds: 2}
faults:
  - {do: crash, target: replica, at: 0s, for: 8s}
  - {do: partition, target: replica, from: primary, at: 18s, for: 5s}
  - {do: failover, at: 23s}
expect:
  limits: {lost-holds: 0}
