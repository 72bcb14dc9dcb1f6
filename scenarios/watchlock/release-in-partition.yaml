description: >
  The holder unlocks while its connection is gone and Redis is out of reach. The client finishes the
  release when it can.
duration: 2m
clients:
  - {name: first, work: 5s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: partition, target: first, at: 4s, for: 8s}
  - {do: reset, target: first, at: 6s}
expect:
  limits: {wait-max: 12s}
