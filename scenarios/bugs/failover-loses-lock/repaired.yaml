name: failover-loses-lock-repaired
description: >-
  The same schedule as broken.yaml. A grant counts only once the replicas have acknowledged it.
  https://github.com/redisson/redisson/issues/3994
lock: {use: repaired.lua}
duration: 1m
redis: {topology: replicated}
clients:
  - {name: a, start: 2s, work: 8s, rounds: 1}
  - {name: b, start: 6s, rounds: 1}
faults:
  - {do: partition, target: replica, from: primary, at: 1s, for: 10s}
  - {do: failover, at: 5500ms}
