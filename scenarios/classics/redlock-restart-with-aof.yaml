description: >-
  The schedule of redlock-empty-restart, but the node comes back with its key, so b has to wait.
duration: 1m
lock: {use: redlock}
redis: {topology: quorum, nodes: 3, persistence: aof}
clients:
  - {name: a, start: 1s, work: 8s, rounds: 1}
  - {name: b, start: 7s, rounds: 1}
faults:
  - {do: partition, target: a, from: redis-3, at: 0s}
  - {do: crash, target: redis-2, at: 5s, for: 1s}
