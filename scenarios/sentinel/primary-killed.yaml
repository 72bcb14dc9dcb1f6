name: sentinel-primary-killed
description: >
  The primary dies just before a renewal. The sentinels promote a replica in time, and the holder
  keeps the lock there for longer than a lease.
duration: 22s
redis: {topology: sentinel, failover-after: 1s}
lock: {lease: 15s, timeout: 1s}
clients:
  - {name: first, locks: [orders], work: 18s, rounds: 1}
  - {name: second, locks: [orders], start: 1s, work: 1s, rounds: 1}
faults:
  - {do: crash, target: primary, at: 4500ms}
expect:
  limits: {lost-holds: 0, failed-releases: 0, hand-over-max: 2s}
