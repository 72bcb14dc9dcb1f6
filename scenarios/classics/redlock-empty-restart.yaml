description: >-
  Client a holds two nodes of three. One of them restarts without its data, and b wins that node
  and the third.
duration: 1m
lock: {use: redlock}
redis: {topology: quorum, nodes: 3}
clients:
  - {name: a, start: 1s, work: 8s, rounds: 1}
  - {name: b, start: 7s, rounds: 1}
faults:
  - {do: partition, target: a, from: redis-3, at: 0s}
  - {do: crash, target: redis-2, at: 5s, for: 1s}
expect:
  violates: [overlap, silent-loss, stale-write]
