description: >
  An acquire arrives late, but Redis's clock has been set back, so it looks punctual. The marker
  that its clean-up left voids it.
duration: 2m
clients:
  - {name: first, wait: 0s, rounds: 1}
  - {name: second, start: 25s, work: 5s, rounds: 1}
faults:
  - {do: delay, target: first, when: before acquire, by: 5s}
  - {do: clock-jump, target: redis, at: 1s, by: -1m}
expect:
  limits: {wait-max: 3100ms}
