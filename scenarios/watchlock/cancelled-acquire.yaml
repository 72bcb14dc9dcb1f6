description: >
  A wait is cancelled just as Redis grants the lock. The key is removed.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: cancel, target: first, when: after acquire}
expect:
  limits: {wait-max: 50ms}
