description: >-
  Redis restarts without its keys during a hold. No lock can know that at once, but a second client
  need not get in.
duration: 50s
clients:
  - {name: a, work: 25s, rounds: 1}
  - {name: b, start: 4s, work: 5s, think: 1s}
faults:
  - {do: crash, target: redis, at: 2s, for: 1s}
expect:
  tolerates: [silent-loss]
