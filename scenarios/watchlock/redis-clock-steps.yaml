description: >
  Between holds, Redis's clock is set back by an hour and then ahead by two. Tokens keep growing,
  and acquires follow the clock.
duration: 1m
clients:
  - {name: app, work: 1s, think: 9s}
faults:
  - {do: clock-jump, target: redis, at: 15s, by: -1h}
  - {do: clock-jump, target: redis, at: 35s, by: 2h}
expect:
  limits: {wait-max: 20ms}
