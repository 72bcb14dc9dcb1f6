name: renew-without-owner-check-repaired
description: >-
  The same schedule as broken.yaml. Renewal checks the owner, in the same script.
  https://github.com/sibson/redbeat/issues/127
lock: {use: repaired.lua}
duration: 2m
clients:
  - {name: a, work: 60s, rounds: 1}
  - {name: b, start: 1s, work: 60s, rounds: 1}
faults:
  - {do: partition, target: a, at: 5s, for: 40s}
expect:
  tolerates: [silent-loss, overlap] # it keeps no deadline of its own
