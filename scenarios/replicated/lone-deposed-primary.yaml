description: >
  The primary has been serving without its replica when that comes back and is promoted, and it
  still takes writes. No acknowledgement is missed, so the client must check its address by itself.
duration: 2m
redis: {topology: replicated}
clients:
  - {name: first, work: 1s, think: 19s, rounds: 3}
  - {name: second, start: 35s, work: 30s, rounds: 1}
faults:
  - {do: crash, target: replica, at: 5s, for: 25s}
  - {do: failover, at: 32s, old-primary: lives}
