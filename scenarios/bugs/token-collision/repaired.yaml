name: token-collision-repaired
description: >-
  The same schedule as broken.yaml. Owner ids are random.
  https://github.com/jefferyjob/go-redislock/issues/26
lock: {use: repaired.lua}
duration: 1m
clients:
  - {name: app, count: 2, rounds: 1}
