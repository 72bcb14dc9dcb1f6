name: failed-replica-wait
description: >-
  A grant that no replica acknowledges is refused but not undone. Each retry raises the hold
  count, so the one release leaves the key behind.
  https://github.com/redisson/redisson/issues/4822
lock: {use: broken.lua}
duration: 1m
redis: {topology: replicated}
clients:
  - {name: a, start: 2s, rounds: 1}
faults:
  - {do: partition, target: replica, from: primary, at: 1s, for: 4s}
expect:
  violates: [orphan]
