description: >
  A holder that is cut off from Redis stops believing before its key expires, so it never overlaps
  with the next one.
duration: 3m
clients:
  - {name: app, count: 2, work: 1m, rounds: 1}
faults:
  - {do: partition, target: holder, at: 12s, for: 1m}
expect:
  limits: {lost-holds: 1}
