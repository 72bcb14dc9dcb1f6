description: >
  The replica is promoted, and the old primary still takes writes. The holder's renewal gets no
  acknowledgement there, so it reconnects and keeps the lock.
duration: 2m
redis: {topology: replicated}
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 6s, work: 5s, rounds: 1}
faults:
  - {do: failover, at: 5s, old-primary: lives}
  # Long enough for the key to expire, had that renewal not reached the new primary.
  - {do: partition, target: first, at: 15s, for: 20s}
expect:
  limits: {lost-holds: 0}
