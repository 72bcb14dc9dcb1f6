description: >-
  A release is held up until the key has expired and another has the lock. It must not delete the
  other's key.
duration: 60s
clients:
  - {name: a, work: 5s, rounds: 1}
  - {name: b, start: 2s, work: 20s, think: 1s}
faults:
  - {do: delay, target: a, when: before release, by: 35s}
