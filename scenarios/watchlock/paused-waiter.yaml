description: >
  A thread is paused just as it is granted the lock. The grant is given back after one timeout, and
  the thread asks again when it wakes.
duration: 2m
clients:
  - {name: first, work: 5s, rounds: 1}
  - {name: second, start: 1s, wait: 4s, work: 20s, rounds: 1}
faults:
  - {do: pause, target: first, part: worker, when: after acquire, for: 10s}
expect:
  limits: {hold-max: 20100ms, wait-p50: 2100ms}
