description: >-
  Redis is down for 8 s, when a renewal is due, and comes back with its keys. The hold should
  survive.
duration: 55s
clients:
  - {name: a, work: 45s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
redis: {persistence: aof}
faults:
  - {do: crash, target: redis, at: 9s, for: 8s}
expect:
  limits: {lost-holds: 0}
