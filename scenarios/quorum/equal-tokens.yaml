description: >
  The counters are ahead of every clock, and an empty restart lets two majorities count on from the
  same value. Their tokens may be out of order, but they must differ, or the resource would take
  both holders' writes.
duration: 2m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: early, start: 1s, work: 1s, rounds: 1}
  - {name: first, start: 5s, work: 1s, rounds: 1}
  - {name: second, start: 40s, work: 20s, rounds: 1}
faults:
  - {do: clock-jump, target: redis-1, at: 0s, by: 1h}
  - {do: partition, target: early, from: redis-3, at: 0s}
  - {do: clock-jump, target: redis-1, at: 3s, by: -1h}
  - {do: partition, target: first, from: redis-1, at: 0s}
  - {do: pause, target: first, when: before write, for: 40s}
  - {do: crash, target: redis-2, at: 10s, for: 1s}
  - {do: partition, target: second, from: redis-3, at: 0s}
expect:
  tolerates: [token-order] # left to chance: the microseconds of the clocks decide
