name: cluster-slow-failover
description: >
  The primary dies, and is replaced only after the lease has run out. The holder is told before its
  key expires, and the next client gets the lock from the new primary.
duration: 22s
redis: {topology: cluster, failover-after: 8s}
lock: {lease: 6s, timeout: 1s}
clients:
  - {name: first, locks: [orders], work: 20s, rounds: 1}
  - {name: second, locks: [orders], start: 1s, work: 1s, rounds: 1}
faults:
  - {do: crash, target: primary, at: 3s}
expect:
  limits: {lost-holds: 1, wait-max: 20s}
