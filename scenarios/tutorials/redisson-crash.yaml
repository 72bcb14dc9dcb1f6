description: >-
  The watchdog dies with its process, so the key expires and the waiter takes over within a lease.
duration: 2m
lock: {use: redisson}
clients:
  - {name: app, count: 2, wait: 100s, work: 20s, rounds: 1}
faults:
  - {do: crash, target: holder, at: 15s}
expect:
  limits: {takeover-max: 30s}
