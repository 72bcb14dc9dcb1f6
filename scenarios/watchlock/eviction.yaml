description: >
  The key is evicted, and another takes the lock. The holder hears at its next renewal, and fencing
  keeps the resource safe.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 3s, work: 20s, rounds: 1}
faults:
  - {do: evict, at: 2s}
expect:
  violates: [overlap, silent-loss]
  limits: {notice-max: 8100ms}
