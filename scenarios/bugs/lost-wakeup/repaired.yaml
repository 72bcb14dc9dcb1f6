name: lost-wakeup-repaired
description: >-
  The same schedule as broken.yaml. A waiter looks at the lock again once it has subscribed.
  https://github.com/redisson/redisson/issues/93
lock: {use: repaired.lua}
duration: 1m
clients:
  - {name: a, rounds: 1}
  - {name: b, start: 500ms, rounds: 1}
faults:
  - {do: delay, target: b, when: before SUBSCRIBE, by: 1s}
