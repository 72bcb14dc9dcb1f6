name: resent-unlock
description: >-
  An unlock whose reply was lost is sent again, and counts down twice. At depth two, the inner
  release deletes the key. The cause is inferred from the fix.
  https://github.com/redisson/redisson/issues/4871
lock: {use: broken.lua}
duration: 1m
clients:
  - {name: a, reenter: 1, work: 10s, rounds: 1}
faults:
  - {do: reset, target: a, when: after release}
expect:
  violates: [silent-loss]
