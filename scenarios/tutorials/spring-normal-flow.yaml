description: >-
  The tutorial's own demonstration: take a 30 s lock, work for 20 s, extend it by hand and unlock.
  While nothing is late, nothing goes wrong.
duration: 2m
lock: {use: spring-tutorial, renew-every: never}
clients:
  - {name: app, count: 2, work: 20s, extend-after: work, rounds: 2}
expect:
  limits: {lost-holds: 0, failed-releases: 0}
