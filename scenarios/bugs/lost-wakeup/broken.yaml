name: lost-wakeup
description: >-
  A waiter subscribes and sleeps without looking at the lock again. The release comes just before
  its subscription, so it sleeps beside a free lock. The cause is inferred from the fix.
  https://github.com/redisson/redisson/issues/93
lock: {use: broken.lua}
duration: 1m
clients:
  - {name: a, rounds: 1}
  - {name: b, start: 500ms, rounds: 1}
faults:
  - {do: delay, target: b, when: before SUBSCRIBE, by: 1s}
expect:
  violates: [stall]
