description: >-
  A replica that was cut off from its primary is promoted. A grant that never reached it must not
  have counted. Needs the topology `replicated`.
duration: 45s
clients:
  - {name: a, start: 2s, work: 20s, rounds: 1}
  - {name: b, start: 11s, work: 5s, think: 1s}
redis: {topology: replicated}
faults:
  - {do: partition, target: replica, from: primary, at: 1s, for: 9s}
  - {do: failover, at: 10s}
