name: quorum-erosion
description: >-
  Renewal never restores the key on a node that has restarted empty. Two restarts, however far
  apart, cost a long hold its majority.
  https://github.com/go-redsync/redsync/issues/149
lock: {use: broken.lua}
duration: 3m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: a, work: 2m, rounds: 1}
faults:
  - {do: crash, target: redis-2, at: 15s, for: 1s}
  - {do: crash, target: redis-3, at: 75s, for: 1s}
expect:
  violates: [silent-loss]
