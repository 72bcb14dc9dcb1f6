description: >
  The holder is cut off from just before a renewal until its lease has nearly ended. It keeps
  trying, and keeps the lock.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: partition, target: first, at: 9s, for: 20s}
expect:
  limits: {lost-holds: 0}
