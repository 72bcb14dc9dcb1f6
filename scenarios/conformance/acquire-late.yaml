description: >-
  An acquire reaches Redis after its client has timed out. It must not leave a key that nobody uses.
duration: 50s
clients:
  - {name: a, wait: 0s, work: 2s, rounds: 1}
  - {name: b, start: 11s, work: 2s, think: 1s}
faults:
  - {do: delay, target: a, when: before acquire, by: 8s}
