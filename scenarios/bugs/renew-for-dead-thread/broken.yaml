name: renew-for-dead-thread
description: >-
  The watchdog never asks whether its worker still lives. A thread dies in its hold, and the key
  is renewed for ever. The maintainer holds the caller responsible.
  https://github.com/redisson/redisson/issues/3521
lock: {use: broken.lua}
duration: 2m
clients:
  - {name: a, work: 60s, rounds: 1}
  - {name: b, start: 50s, wait: 0s, rounds: 1}
faults:
  - {do: crash, target: a, part: worker, at: 15s}
expect:
  violates: [leak]
