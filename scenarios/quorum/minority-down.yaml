description: >
  One server dies for good during a hold. Renewals, releases and grants go on with the other two.
duration: 2m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: crash, target: redis-1, at: 5s}
expect:
  limits: {lost-holds: 0, failed-releases: 0, hand-over-max: 50ms}
