name: stale-renewal-entry
description: >-
  A watchdog that dies leaves its entry in the table, so no later hold starts one. A partition
  costs a its first hold. Its second is healthy, and is never renewed.
  https://github.com/redisson/redisson/issues/2515
lock: {use: broken.lua}
duration: 2m
clients:
  - {name: a, work: 50s, rounds: 2}
faults:
  - {do: partition, target: a, at: 5s, for: 40s}
expect:
  violates: [missed-renewal, silent-loss]
