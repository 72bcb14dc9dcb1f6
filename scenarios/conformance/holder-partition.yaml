description: >-
  The holder is cut off from Redis for longer than its lease. It must stop believing before its key
  expires, and its delayed renewals must not touch the next key.
duration: 60s
clients:
  - {name: a, work: 50s, rounds: 1}
  - {name: b, start: 2s, work: 20s, think: 1s}
faults:
  - {do: partition, target: holder, at: 5s, for: 40s}
