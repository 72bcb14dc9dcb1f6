description: >
  Redis stalls for 15 s across a renewal. The holder keeps the lock.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: pause, target: redis, at: 8s, for: 15s}
expect:
  limits: {lost-holds: 0}
