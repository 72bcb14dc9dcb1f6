description: >
  The holder renews at 10 s and crashes at 12 s. Its key expires 30 s after that renewal, and the
  waiter has the lock at once.
duration: 1m
clients:
  - {name: holder-app, work: 1m, rounds: 1}
  - {name: standby, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: crash, target: holder, at: 12s}
expect:
  limits: {takeover-max: 28050ms}
