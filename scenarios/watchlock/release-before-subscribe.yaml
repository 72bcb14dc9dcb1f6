description: >
  The lock is released while the waiter's SUBSCRIBE is on its way. The waiter asks again once it is
  subscribed.
duration: 2m
clients:
  - {name: first, work: 2s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: delay, target: second, when: before SUBSCRIBE, by: 2s}
expect:
  limits: {wait-max: 2100ms}
