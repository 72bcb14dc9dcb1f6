description: >-
  Redis grants the lock, and the reply comes after the timeout. The client must take the key up or
  remove it.
duration: 45s
clients:
  - {name: a, work: 2s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: delay, target: a, when: after acquire, by: 5s}
