description: >
  A release arrives 10 s late, after it has been sent again and another has the lock. It deletes
  nothing.
duration: 2m
clients:
  - {name: first, work: 5s, rounds: 1}
  - {name: second, start: 1s, work: 30s, rounds: 1}
faults:
  - {do: delay, target: first, when: before release, by: 10s}
expect:
  limits: {lost-holds: 0}
