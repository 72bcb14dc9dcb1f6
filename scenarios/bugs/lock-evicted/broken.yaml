name: lock-evicted
description: >-
  Under a volatile-* policy, Redis may evict any key that has a TTL, and a lock has one. The
  holder works on until its next renewal, and overwrites its successor's update.
  https://github.com/taskforcesh/bullmq/issues/2215
lock: {use: set-nx}
duration: 1m
clients:
  - {name: a, work: 8s, rounds: 1}
  - {name: b, start: 1s, rounds: 1}
faults:
  - {do: evict, at: 3s}
expect:
  violates: [silent-loss, overlap, stale-write]
