name: clock-step
description: >-
  Redis expires keys by its wall clock. The clock steps forward by more than the lease during a
  hold. The report describes the step; the expiry is inferred.
  https://github.com/sewenew/redis-plus-plus/issues/659
lock: {use: set-nx}
duration: 1m
clients:
  - {name: a, work: 8s, rounds: 1}
  - {name: b, start: 1s, rounds: 1}
faults:
  - {do: clock-jump, target: redis, at: 3s, by: 1m}
expect:
  violates: [silent-loss, overlap, stale-write]
