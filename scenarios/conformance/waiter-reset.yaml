description: >-
  The waiter's connections are reset as the news of a release is on its way. It must not sleep on.
duration: 40s
clients:
  - {name: a, work: 5s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: partition, target: b, direction: replies, at: 4s, for: 3s}
  - {do: reset, target: b, at: 6500ms}
