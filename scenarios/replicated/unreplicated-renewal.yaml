description: >
  The replica is cut off during a hold, and promoted after its copy of the key has expired. Renewals
  that it lacked didn't count, so the holder has stopped.
duration: 2m
redis: {topology: replicated}
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 36s, work: 5s, rounds: 1}
faults:
  - {do: partition, target: replica, from: primary, at: 5s, for: 30s}
  - {do: failover, at: 35s}
