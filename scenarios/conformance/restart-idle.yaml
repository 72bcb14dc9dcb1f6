description: >-
  Redis restarts without its keys while nobody holds the lock. Any wait that follows is the price of
  being safe in restart-empty.
duration: 45s
clients:
  - {name: a, work: 1s, think: 9s}
faults:
  - {do: crash, target: redis, at: 4s, for: 1s}
