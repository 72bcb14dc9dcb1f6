description: >
  The replica is cut off and then promoted. No grant counted without it, so nobody is deceived, and
  granting goes on.
duration: 2m
redis: {topology: replicated}
clients:
  - {name: first, start: 2s, work: 20s, rounds: 1}
  - {name: second, start: 11s, work: 20s, rounds: 1}
faults:
  - {do: partition, target: replica, from: primary, at: 1s, for: 9s}
  - {do: failover, at: 10s}
expect:
  limits: {lost-holds: 0, wait-max: 20s}
