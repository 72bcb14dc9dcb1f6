name: renew-for-dead-thread-repaired
description: >-
  The same schedule as broken.yaml. The watchdog stops when its worker has died.
  https://github.com/redisson/redisson/issues/3521
lock: {use: repaired.lua}
duration: 2m
clients:
  - {name: a, work: 60s, rounds: 1}
  - {name: b, start: 50s, wait: 0s, rounds: 1}
faults:
  - {do: crash, target: a, part: worker, at: 15s}
