description: >
  A fixed lease is extended once by hand, and then runs out. Its holder stops before the key
  expires.
duration: 2m
lock: {lease: 10s, renew-every: never}
clients:
  - {name: first, work: 1m, extend-after: 5s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
expect:
  limits: {hold-max: 15s, lost-holds: 1}
