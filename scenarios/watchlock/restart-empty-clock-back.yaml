description: >
  Redis loses its counter and has its clock set back. Nothing is left from which to make a greater
  token, so the resource refuses holders until the clock catches up.
duration: 2m
clients:
  - {name: app, work: 1s, think: 9s}
faults:
  - {do: crash, target: redis, at: 15s, for: 1s}
  - {do: clock-jump, target: redis, at: 15s, by: -1h}
expect:
  violates: [token-order]
