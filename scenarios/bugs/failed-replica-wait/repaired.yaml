name: failed-replica-wait-repaired
description: >-
  The same schedule as broken.yaml. A grant that no replica acknowledges is undone.
  https://github.com/redisson/redisson/issues/4822
lock: {use: repaired.lua}
duration: 1m
redis: {topology: replicated}
clients:
  - {name: a, start: 2s, rounds: 1}
faults:
  - {do: partition, target: replica, from: primary, at: 1s, for: 4s}
