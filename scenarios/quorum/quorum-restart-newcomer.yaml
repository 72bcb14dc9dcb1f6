description: >
  The same restart, with a client that starts afterwards and can't know of it. Two hold the lock,
  and fencing keeps the resource safe.
duration: 2m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: first, work: 15s, rounds: 1}
  - {name: second, start: 8s, work: 20s, rounds: 1}
faults:
  - {do: partition, target: first, from: redis-3, at: 0s}
  - {do: partition, target: first, at: 4s}
  - {do: crash, target: redis-2, at: 5s, for: 1s}
expect:
  violates: [overlap, silent-loss]
