description: >-
  Without an explicit lease, Redisson resets the TTL to 30 s every 10 s. The holder works for
  three leases, and the other client waits its turn.
duration: 4m
lock: {use: redisson}
clients:
  - {name: app, count: 2, wait: 100s, work: 90s, rounds: 1}
expect:
  limits: {min-lease-left: 19s, lost-holds: 0, failed-releases: 0}
