name: token-collision
description: >-
  Owner ids come from the clock, and an equal id counts as re-entry. Two clients that start in the
  same tick both get the lock.
  https://github.com/jefferyjob/go-redislock/issues/26
lock: {use: broken.lua}
duration: 1m
clients:
  - {name: first, work: 2s, rounds: 1}
  - {name: second, start: 200ms, work: 4s, rounds: 1}
expect:
  violates: [overlap, silent-loss, stale-write]
  tolerates: [foreign-renewal, foreign-release]
