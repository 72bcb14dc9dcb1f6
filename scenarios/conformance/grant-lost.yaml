description: >-
  Redis grants the lock, and a reset loses the reply. The client must take the key up or remove it.
duration: 45s
clients:
  - {name: a, work: 2s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: reset, target: a, when: after acquire}
