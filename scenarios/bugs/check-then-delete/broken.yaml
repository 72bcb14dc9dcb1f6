name: check-then-delete
description: >-
  The owner check and the delete are two round trips. Client a stalls between them until its key
  has expired, and deletes b's.
  https://github.com/spring-projects/spring-integration/issues/8699
lock: {use: broken.lua}
duration: 1m
clients:
  - {name: a, rounds: 1}
  - {name: b, start: 31s, work: 15s, rounds: 1}
faults:
  - {do: pause, target: a, when: after release, for: 35s}
expect:
  violates: [foreign-release, silent-loss]
