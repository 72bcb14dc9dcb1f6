description: >-
  Extend is GET, compare, EXPIRE. One thread stalls between them until its key has expired, and
  extends the other thread's.
duration: 2m
lock: {use: spring-tutorial, renew-every: never}
clients:
  - {name: app, threads: 2, work: 25s, extend-after: 20s, rounds: 1}
faults:
  - {do: pause, target: holder, part: worker, when: after GET in renew, for: 15s}
expect:
  violates: [foreign-renewal]
  tolerates: [silent-loss, overlap, stale-write] # it takes the extension for its own
