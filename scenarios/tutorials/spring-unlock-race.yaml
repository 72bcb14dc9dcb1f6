description: >-
  Unlock is GET, compare, DEL. Client a's DEL is held up until its key has expired, and deletes
  b's.
duration: 2m
lock: {use: spring-tutorial, renew-every: never}
clients:
  - {name: a, work: 20s, rounds: 1}
  - {name: b, start: 1s, work: 25s, rounds: 1}
faults:
  - {do: delay, target: a, when: before DEL, by: 20s}
expect:
  violates: [foreign-release, silent-loss]
