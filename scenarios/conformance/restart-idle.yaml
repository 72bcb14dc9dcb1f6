description: >-
  Redis restarts without its keys while nobody holds the lock. The wait that follows is the price
  of being safe in restart-empty.
duration: 50s
clients:
  - {name: a, work: 1s, rounds: 1}
  - {name: b, start: 10s, work: 2s, think: 1s}
faults:
  - {do: crash, target: redis, at: 4s, for: 1s}
