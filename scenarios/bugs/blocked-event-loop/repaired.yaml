name: blocked-event-loop-repaired
description: >-
  The same schedule as broken.yaml. The worker trusts only the lease that Redis last confirmed.
  https://github.com/OptimalBits/bull/issues/308
lock: {use: repaired.lua}
duration: 1m
clients:
  - {name: a, work: 40s, rounds: 1}
  - {name: b, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: pause, target: a, part: watchdog, at: 1s, for: 45s}
