name: cluster-cut-off-with-holder
description: >
  The primary and the holder are cut off from everyone else, and still reach each other. The cluster
  promotes a replica. The holder must stop believing before the other client is granted the lock
  there.
duration: 22s
redis: {topology: cluster, failover-after: 1s}
lock: {lease: 9s, timeout: 1s}
clients:
  - {name: first, locks: [orders], work: 20s, rounds: 1}
  - {name: second, locks: [orders], start: 1s, work: 1s, rounds: 1}
faults:
  - {do: partition, target: redis-1, from: primary, at: 2s} # from the other servers
  - {do: partition, target: first, from: redis-2, at: 2s}
  - {do: partition, target: first, from: redis-3, at: 2s}
  - {do: partition, target: first, from: redis-4, at: 2s}
  - {do: partition, target: first, from: redis-5, at: 2s}
  - {do: partition, target: first, from: redis-6, at: 2s}
  - {do: partition, target: second, from: redis-1, at: 2s}
expect:
  limits: {lost-holds: 1, wait-max: 20s}
