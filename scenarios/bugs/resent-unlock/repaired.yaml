name: resent-unlock-repaired
description: >-
  The same schedule as broken.yaml. Each unlock has an id, and Redis remembers the ids that it has
  served.
  https://github.com/redisson/redisson/issues/4871
lock: {use: repaired.lua}
duration: 1m
clients:
  - {name: a, reenter: 1, work: 10s, rounds: 1}
faults:
  - {do: reset, target: a, when: after release}
