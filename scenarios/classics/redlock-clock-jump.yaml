description: >-
  Client a holds two nodes of three. The clock of one of them steps forward, its key expires
  early, and b wins that node and the third.
duration: 1m
lock: {use: redlock}
redis: {topology: quorum, nodes: 3}
clients:
  - {name: a, start: 1s, work: 8s, rounds: 1}
  - {name: b, start: 7s, rounds: 1}
faults:
  - {do: partition, target: a, from: redis-3, at: 0s}
  - {do: clock-jump, target: redis-2, at: 5s, by: 1m}
expect:
  violates: [overlap, silent-loss, stale-write]
