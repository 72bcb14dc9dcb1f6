description: >
  The only replica dies for good. After a few seconds renewals and grants go on without it.
duration: 2m
redis: {topology: replicated}
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: crash, target: replica, at: 5s}
expect:
  limits: {lost-holds: 0, hand-over-max: 4100ms}
