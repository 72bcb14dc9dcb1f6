description: The watchdog keeps a 30 s lease alive through five minutes of work.
duration: 11m
clients:
  - {name: app, count: 2, work: 5m, rounds: 1}
expect:
  limits: {min-lease-left: 19s, lost-holds: 0, hand-over-max: 10ms}
