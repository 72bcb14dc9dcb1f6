description: >-
  Redis restarts without its keys during a hold. No lock can know that at once, but the waiter need
  not get in while the holder still believes.
duration: 50s
clients:
  - {name: a, work: 40s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: crash, target: redis, at: 4s, for: 1s}
expect:
  tolerates: [silent-loss]
