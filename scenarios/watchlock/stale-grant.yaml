description: >
  A process is paused for longer than the lease with a grant on its way to it. The grant never
  becomes a hold.
duration: 2m
clients:
  - {name: first, work: 5s, rounds: 1}
  - {name: second, start: 1s, work: 30s, rounds: 1}
faults:
  - {do: pause, target: first, when: after acquire, for: 40s}
expect:
  limits: {lost-holds: 0}
