name: lock-evicted-repaired
description: >-
  The same schedule as broken.yaml. No client can keep the key, so two still believe at once. With
  fencing tokens the resource refuses the late write, and the data stays right.
  https://github.com/taskforcesh/bullmq/issues/2215
lock: {use: fenced}
duration: 1m
clients:
  - {name: a, work: 8s, rounds: 1}
  - {name: b, start: 1s, rounds: 1}
faults:
  - {do: evict, at: 3s}
expect:
  violates: [silent-loss, overlap]
