description: >
  A release is lost in a failover, which brings the key back. The client releases it again.
duration: 2m
redis: {topology: replicated}
clients:
  - {name: first, work: 5s, rounds: 1}
  - {name: second, start: 9s, work: 5s, rounds: 1}
faults:
  - {do: partition, target: replica, from: primary, at: 4s, for: 4s}
  - {do: failover, at: 8s}
expect:
  limits: {wait-max: 50ms, failed-releases: 0}
