name: renew-without-owner-check
description: >-
  Renewal resets the TTL whoever owns the key. Client a is cut off until b has the lock, and then
  renews b's key.
  https://github.com/sibson/redbeat/issues/127
lock: {use: broken.lua}
duration: 2m
clients:
  - {name: a, work: 60s, rounds: 1}
  - {name: b, start: 1s, work: 60s, rounds: 1}
faults:
  - {do: partition, target: a, at: 5s, for: 40s}
expect:
  violates: [foreign-renewal]
  tolerates: [silent-loss, overlap, stale-write] # it keeps no deadline of its own
