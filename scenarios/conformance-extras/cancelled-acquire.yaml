description: >-
  An acquire is interrupted while its grant is on the way. The key must not stay. Needs the ability
  `cancel`.
duration: 45s
clients:
  - {name: a, work: 2s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: delay, target: a, when: after acquire, by: 2s}
  - {do: cancel, target: a, at: 1s}
