description: >-
  The holder is killed. Its key must expire, and the waiter take over.
duration: 50s
clients:
  - {name: a, work: 45s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: crash, target: holder, at: 5s}
expect:
  limits: {takeover-max: 30s}
