description: >-
  A connection reset loses one renewal. The hold should survive.
duration: 55s
clients:
  - {name: a, work: 45s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: reset, target: a, when: before renew}
expect:
  limits: {lost-holds: 0}
