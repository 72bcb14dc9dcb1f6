description: >
  A renewal arrives 20 s late, when another has the lock. It renews nothing.
duration: 2m
clients:
  - {name: first, work: 15s, rounds: 1}
  - {name: second, start: 1s, work: 30s, rounds: 1}
faults:
  - {do: delay, target: first, when: before renew, by: 20s}
expect:
  limits: {wait-max: 14100ms}
