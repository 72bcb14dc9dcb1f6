description: >
  All three servers restart empty during one hold, far apart. The holder puts its key back on each,
  and keeps the lock.
duration: 2m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: first, work: 90s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: crash, target: redis-1, at: 5s, for: 2s}
  - {do: crash, target: redis-2, at: 30s, for: 2s}
  - {do: crash, target: redis-3, at: 55s, for: 2s}
expect:
  limits: {lost-holds: 0}
