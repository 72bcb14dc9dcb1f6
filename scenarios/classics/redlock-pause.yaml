description: >-
  Client a checks its deadline, decides to write, and is paused for longer than the lease. No two
  running workers ever believe at once, yet its write lands on top of b's. Only a fencing token
  stops that, and Redlock gives none.
duration: 1m
lock: {use: redlock}
redis: {topology: quorum, nodes: 3}
clients:
  - {name: a, rounds: 1}
  - {name: b, start: 2s, rounds: 1}
faults:
  - {do: pause, target: a, when: before write, for: 40s}
expect:
  violates: [stale-write]
