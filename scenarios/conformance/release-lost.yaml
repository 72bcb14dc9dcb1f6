description: >-
  A reset loses the release. The client must send it again.
duration: 45s
clients:
  - {name: a, work: 5s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: reset, target: a, when: before release}
