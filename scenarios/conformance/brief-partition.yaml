description: >-
  The holder is cut off for 10 s, just when its first renewal is due. The hold should survive.
duration: 55s
clients:
  - {name: a, work: 45s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: partition, target: holder, at: 8s, for: 10s}
expect:
  limits: {lost-holds: 0}
