name: extend-accumulates-repaired
description: >-
  The same schedule as broken.yaml. Extending sets the time that is left.
  https://github.com/redis/redis-py/issues/1303
lock: {use: repaired.lua, renew-every: 24s}
duration: 3m
clients:
  - {name: a, work: 2m, rounds: 1}
