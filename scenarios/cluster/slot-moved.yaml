name: cluster-slot-moved
description: >
  The lock's slot moves to another primary twice during a hold: between renewals, and just as one
  leaves. The holder follows MOVED and ASK, and its release wakes the waiter in the new shard.
duration: 12s
redis: {topology: cluster, failover-after: 3s}
lock: {lease: 6s, timeout: 1s}
clients:
  - {name: first, locks: [orders], work: 9s, rounds: 1}
  - {name: second, locks: [orders], start: 1s, work: 1s, rounds: 1}
faults:
  - {do: move-slot, at: 3s}
  - {do: move-slot, target: first, when: before renew, nth: 4}
  - {do: delay, target: first, when: before renew, nth: 4, by: 20ms} # to find the keys gone
expect:
  limits: {lost-holds: 0, failed-releases: 0, hand-over-max: 1s}
