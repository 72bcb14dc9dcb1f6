description: >-
  The extension comes after the work, so it cannot protect work that overruns. Here the work takes
  40 s, and two threads are inside at once.
duration: 2m
lock: {use: spring-tutorial, renew-every: never}
clients:
  - {name: app, threads: 2, work: 40s, extend-after: work, rounds: 1}
expect:
  violates: [silent-loss, overlap]
