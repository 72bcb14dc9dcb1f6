description: >
  Only the watchdog stops, for longer than the lease. The holder stops believing at its deadline.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: pause, target: first, part: watchdog, at: 5s, for: 40s}
expect:
  limits: {hold-max: 30s}
