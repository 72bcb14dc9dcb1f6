name: token-collision-repaired
description: >-
  The same schedule as broken.yaml. Owner ids are random.
  https://github.com/jefferyjob/go-redislock/issues/26
lock: {use: repaired.lua}
duration: 1m
clients:
  - {name: first, work: 2s, rounds: 1}
  - {name: second, start: 200ms, work: 4s, rounds: 1}
