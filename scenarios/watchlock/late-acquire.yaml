description: >
  An acquire reaches Redis 20 s after its caller has given up. It is past its not-after time, and
  takes nothing.
duration: 2m
clients:
  - {name: first, wait: 0s, rounds: 1}
  - {name: second, start: 25s, work: 5s, rounds: 1}
faults:
  - {do: delay, target: first, when: before acquire, by: 20s}
expect:
  limits: {wait-max: 3100ms}
