name: extend-accumulates
description: >-
  Extending adds to the time that is left. The library means it to. Used as a heartbeat, it makes
  the TTL climb, and with it the wait after a crash.
  https://github.com/redis/redis-py/issues/1303
lock: {use: broken.lua, renew-every: 24s}
duration: 3m
clients:
  - {name: a, work: 2m, rounds: 1}
expect:
  violates: [overlong-lease]
