name: timed-out-acquire-repaired
description: >-
  The same schedule as broken.yaml. An acquire whose outcome is unknown is undone.
  https://github.com/simstudioai/sim/issues/6864
lock: {use: repaired.lua}
duration: 1m
clients:
  - {name: a, wait: 0s, rounds: 1}
  - {name: b, start: 1s, rounds: 1}
faults:
  - {do: delay, target: a, when: after acquire, by: 5s}
