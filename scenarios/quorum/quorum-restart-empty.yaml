description: >
  The holder has two servers, is cut off, and one of the two restarts empty. The waiter sees the
  restart, and doesn't count that server for a lease.
duration: 2m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: partition, target: first, from: redis-3, at: 0s}
  - {do: partition, target: first, at: 4s}
  - {do: crash, target: redis-2, at: 5s, for: 1s}
expect:
  violates: [silent-loss]
