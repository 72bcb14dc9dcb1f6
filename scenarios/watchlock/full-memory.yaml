description: >
  Redis refuses writes for a minute. The holder still renews and releases, and the waiter gets the
  lock when there is room.
duration: 2m
clients:
  - {name: first, work: 45s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: fill-memory, at: 2s, for: 1m}
expect:
  limits: {lost-holds: 0, failed-releases: 0, wait-max: 62s}
