description: >
  Redis restarts empty while the holder is cut off, so the holder can't know. The waiter sees the
  restart, and lets the old lease run out.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: partition, target: first, at: 4s, for: 40s}
  - {do: crash, target: redis, at: 5s, for: 1s}
expect:
  violates: [silent-loss]
