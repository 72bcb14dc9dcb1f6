description: >
  One server grants, but loses its scripts before the token is written back, so the hold doesn't
  count it. When the holder puts its key there, that same key refuses it. The release must still go
  to that server.
duration: 2m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: app, work: 1s, think: 1s, rounds: 2}
faults:
  - {do: clock-jump, target: redis-3, at: 0s, by: 1s}
  - {do: delay, target: app, from: redis-1, at: 0s, by: 50ms, for: 100ms}
  - {do: delay, target: app, from: redis-2, at: 1500ms, by: 5ms, for: 1s}
  - {do: flush-scripts, target: redis-1, when: after EVALSHA in acquire}
