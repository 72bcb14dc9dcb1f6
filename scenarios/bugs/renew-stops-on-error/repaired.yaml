name: renew-stops-on-error-repaired
description: >-
  The same schedule as broken.yaml. A renewal that fails is tried again at the next turn.
  https://github.com/redisson/redisson/issues/775
lock: {use: repaired.lua}
duration: 2m
clients:
  - {name: a, work: 60s, rounds: 1}
faults:
  - {do: reset, target: a, when: before renew}
