description: >-
  Redis is down for longer than Redisson retries one command, so a renewal fails. It comes back with
  its keys and half the lease to go. Redisson 3.43.0 never renews that lock again, and 3.44.0 does.
duration: 80s
lock: {use: redisson, lease: 60s}
redis: {persistence: aof}
clients:
  - {name: app, work: 70s, rounds: 1}
faults:
  - {do: crash, target: redis, at: 18s, for: 12s}
