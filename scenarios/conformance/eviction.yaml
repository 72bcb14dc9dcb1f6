description: >-
  The key is evicted during a hold. No lock can keep a second client out, but the holder can be
  told before it writes.
duration: 35s
clients:
  - {name: a, work: 25s, rounds: 1}
  - {name: b, start: 4s, work: 2s, think: 1s}
faults:
  - {do: evict, at: 2s}
expect:
  tolerates: [overlap, silent-loss]
