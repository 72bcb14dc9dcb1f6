name: check-then-delete-repaired
description: >-
  The same schedule as broken.yaml. One script checks the owner and deletes.
  https://github.com/spring-projects/spring-integration/issues/8699
lock: {use: repaired.lua}
duration: 1m
clients:
  - {name: a, rounds: 1}
  - {name: b, start: 31s, work: 15s, rounds: 1}
faults:
  - {do: pause, target: a, when: after release, for: 35s}
