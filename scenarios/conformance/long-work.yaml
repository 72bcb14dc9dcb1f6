description: >-
  The work outlasts the lease, so the lock has to be renewed.
duration: 55s
clients:
  - {name: a, work: 45s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
expect:
  limits: {lost-holds: 0}
