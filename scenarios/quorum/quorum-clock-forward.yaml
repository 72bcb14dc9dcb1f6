description: >
  The holder has two servers, and the clock of one leaps past the lease. Another gets a majority,
  and fencing keeps the resource safe.
duration: 2m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: first, work: 8s, rounds: 1}
  - {name: second, start: 3s, work: 20s, rounds: 1}
faults:
  - {do: partition, target: first, from: redis-3, at: 0s}
  - {do: clock-jump, target: redis-2, at: 2s, by: 1m}
expect:
  violates: [overlap, silent-loss]
