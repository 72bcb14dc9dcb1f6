description: >-
  The owner id is the thread id, which is 1 in both processes. After a pause, a passes the owner
  check on b's key and deletes it.
duration: 2m
lock: {use: spring-tutorial, renew-every: never}
clients:
  - {name: a, work: 20s, rounds: 1}
  - {name: b, start: 1s, work: 20s, rounds: 1}
faults:
  - {do: pause, target: a, when: before release, for: 15s}
expect:
  violates: [foreign-release, silent-loss]
