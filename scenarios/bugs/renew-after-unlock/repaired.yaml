name: renew-after-unlock-repaired
description: >-
  The same schedule as broken.yaml. A grant that comes after its caller has left is given back.
  https://github.com/redisson/redisson/issues/7272
lock: {use: repaired.lua}
duration: 2m
clients:
  - {name: a, think: 4s, rounds: 2}
faults:
  - {do: delay, target: a, when: after acquire, nth: 2, by: 1s}
  - {do: cancel, target: a, at: 5500ms}
