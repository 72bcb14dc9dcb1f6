description: >
  The holding thread ends without unlocking, and its process lives on. The lock is released at once.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: crash, target: first, part: worker, at: 12s}
expect:
  limits: {wait-max: 11100ms}
