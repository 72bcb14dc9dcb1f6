description: >-
  Unlock is GET, compare, DEL. One thread's DEL is held up until its key has expired, and deletes
  the other thread's.
duration: 2m
lock: {use: spring-tutorial, renew-every: never}
clients:
  - {name: app, threads: 2, work: 20s, extend-after: work, rounds: 1}
faults:
  - {do: delay, target: app, when: before DEL, by: 35s}
expect:
  violates: [foreign-release, silent-loss]
