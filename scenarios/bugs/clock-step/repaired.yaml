name: clock-step-repaired
description: >-
  The same schedule as broken.yaml. No client can keep the key, so two still believe at once. With
  fencing tokens the resource refuses the late write, and the data stays right.
  https://github.com/sewenew/redis-plus-plus/issues/659
lock: {use: fenced}
duration: 1m
clients:
  - {name: a, work: 8s, rounds: 1}
  - {name: b, start: 1s, rounds: 1}
faults:
  - {do: clock-jump, target: redis, at: 3s, by: 1m}
expect:
  violates: [silent-loss, overlap]
