name: cancelled-release
description: >-
  The client forgets its owner id before the release has succeeded. When the request is lost, the
  second try has nothing to release with.
  https://github.com/redis/redis-py/issues/3847
lock: {use: broken.lua}
duration: 1m
clients:
  - {name: a, rounds: 1}
faults:
  - {do: reset, target: a, when: before release}
expect:
  violates: [orphan]
