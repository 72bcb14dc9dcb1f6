name: partial-quorum-rollback-repaired
description: >-
  The same schedule as broken.yaml. A failed attempt is undone on every node.
  https://github.com/redisson/redisson/issues/1606
lock: {use: repaired.lua}
duration: 1m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: a, start: 1s, wait: 0s, rounds: 1}
  - {name: b, start: 25s, rounds: 1}
faults:
  - {do: partition, target: a, from: redis-2, direction: replies, at: 0s, for: 8s}
  - {do: partition, target: a, from: redis-3, direction: replies, at: 0s, for: 8s}
