description: >-
  Two of three servers restart without their keys during a hold, over a lease apart. The hold
  should survive. Needs the topology `quorum`.
duration: 65s
redis: {topology: quorum}
clients:
  - {name: a, work: 58s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: crash, target: redis-1, at: 3s, for: 1s}
  - {do: crash, target: redis-2, at: 43s, for: 1s}
expect:
  limits: {lost-holds: 0}
