description: >
  The holder can reach only one of three servers. It stops believing before its keys on the others
  expire.
duration: 2m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: partition, target: first, from: redis-1, at: 5s}
  - {do: partition, target: first, from: redis-2, at: 5s}
