name: renew-after-unlock
description: >-
  The reply to an acquire starts the watchdog, even if the caller has cancelled it by then. The
  key is renewed for ever. The report does not confirm this cause.
  https://github.com/redisson/redisson/issues/7272
lock: {use: broken.lua}
duration: 2m
clients:
  - {name: a, think: 4s, rounds: 2}
faults:
  - {do: delay, target: a, when: after acquire, nth: 2, by: 1s}
  - {do: cancel, target: a, at: 5500ms}
expect:
  violates: [leak, orphan]
