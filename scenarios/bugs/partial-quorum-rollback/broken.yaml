name: partial-quorum-rollback
description: >-
  A failed attempt is undone only on the nodes that granted it. Two replies are lost, and the keys
  behind them block everyone for a lease.
  https://github.com/redisson/redisson/issues/1606
lock: {use: broken.lua}
duration: 1m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: a, start: 1s, wait: 0s, rounds: 1}
  - {name: b, start: 25s, rounds: 1}
faults:
  - {do: partition, target: a, from: redis-2, direction: replies, at: 0s, for: 8s}
  - {do: partition, target: a, from: redis-3, direction: replies, at: 0s, for: 8s}
expect:
  violates: [orphan]
