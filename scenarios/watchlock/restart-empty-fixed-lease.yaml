description: >
  Redis restarts empty under a fixed lease, which no renewal would find missing. The holder is told
  on reconnecting.
duration: 2m
lock: {renew-every: never}
clients:
  - {name: first, work: 20s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: crash, target: redis, at: 2s, for: 1s}
expect:
  violates: [silent-loss]
  limits: {notice-max: 300ms, lost-holds: 1, hold-max: 5100ms}
