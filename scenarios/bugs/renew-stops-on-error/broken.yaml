name: renew-stops-on-error
description: >-
  Each renewal books the next only if it succeeds. One connection reset ends the watchdog, and the
  key expires under a healthy holder.
  https://github.com/redisson/redisson/issues/775
lock: {use: broken.lua}
duration: 2m
clients:
  - {name: a, work: 60s, rounds: 1}
faults:
  - {do: reset, target: a, when: before renew}
expect:
  violates: [missed-renewal, silent-loss]
