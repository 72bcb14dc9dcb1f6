name: blocked-event-loop
description: >-
  The worker trusts a timer to renew, on the event loop that its own work can block. Renewal
  starves, the key expires, and the job is completed twice.
  https://github.com/OptimalBits/bull/issues/308
lock: {use: broken.lua}
duration: 1m
clients:
  - {name: a, work: 40s, rounds: 1}
  - {name: b, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: pause, target: a, part: watchdog, at: 1s, for: 45s}
expect:
  violates: [overlap, stale-write, silent-loss]
