description: >
  A renewal is lost with its connection. The next one follows at once.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: reset, target: first, when: before renew}
expect:
  limits: {lost-holds: 0, min-lease-left: 19s}
