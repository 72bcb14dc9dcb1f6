description: >
  The waiter's subscription is reset. It subscribes again, and wakes on the release.
duration: 2m
clients:
  - {name: first, work: 5s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: reset, target: second, at: 3s}
expect:
  limits: {hand-over-max: 10ms}
