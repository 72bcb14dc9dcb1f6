name: failover-loses-lock
description: >-
  The client sends WAIT, and ignores the count that it returns. The replica that is promoted never
  saw the key, and grants the lock again.
  https://github.com/redisson/redisson/issues/3994
lock: {use: broken.lua}
duration: 1m
redis: {topology: replicated}
clients:
  - {name: a, start: 2s, work: 8s, rounds: 1}
  - {name: b, start: 6s, rounds: 1}
faults:
  - {do: partition, target: replica, from: primary, at: 1s, for: 10s}
  - {do: failover, at: 5500ms}
expect:
  violates: [overlap, silent-loss, stale-write]
