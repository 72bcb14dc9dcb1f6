description: >-
  Replication is asynchronous. The primary dies before the key has reached the replica, which is
  promoted and grants the lock again.
duration: 1m
lock: {use: set-nx}
redis: {topology: replicated}
clients:
  - {name: a, start: 5s, work: 8s, rounds: 1}
  - {name: b, start: 6s, rounds: 1}
faults:
  - {do: partition, target: replica, from: primary, at: 4s, for: 2s}
  - {do: failover, at: 5200ms}
expect:
  violates: [overlap, silent-loss, stale-write]
