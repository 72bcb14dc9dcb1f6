name: timed-out-acquire
description: >-
  An acquire that times out is taken to have failed. Redis granted it, so everyone waits out a
  lease that nobody holds.
  https://github.com/simstudioai/sim/issues/6864
lock: {use: broken.lua}
duration: 1m
clients:
  - {name: a, wait: 0s, rounds: 1}
  - {name: b, start: 1s, rounds: 1}
faults:
  - {do: delay, target: a, when: after acquire, by: 5s}
expect:
  violates: [orphan]
