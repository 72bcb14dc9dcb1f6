name: cancelled-release-repaired
description: >-
  The same schedule as broken.yaml. The client keeps its owner id until Redis has answered.
  https://github.com/redis/redis-py/issues/3847
lock: {use: repaired.lua}
duration: 1m
clients:
  - {name: a, rounds: 1}
faults:
  - {do: reset, target: a, when: before release}
