description: >
  Redis restarts empty. The holder reconnects and renews at once, and so hears of its loss long
  before the next renewal is due.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
network: {latency: 50ms}
faults:
  - {do: crash, target: redis, at: 2s, for: 1s}
expect:
  violates: [silent-loss]
  limits: {notice-max: 1s}
