name: cluster-primary-paused
description: >
  The primary stalls, so its connections stay open and say nothing. The cluster promotes a replica,
  the holder moves there, and the old primary wakes up deposed.
duration: 22s
redis: {topology: cluster, failover-after: 1s}
lock: {lease: 15s, timeout: 1s}
clients:
  - {name: first, locks: [orders], work: 18s, rounds: 1}
  - {name: second, locks: [orders], start: 1s, work: 1s, rounds: 1}
faults:
  - {do: pause, target: primary, at: 4500ms, for: 12s}
expect:
  limits: {lost-holds: 0, failed-releases: 0, hand-over-max: 2s}
