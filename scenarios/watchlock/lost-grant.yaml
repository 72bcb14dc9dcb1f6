description: >
  Redis grants the lock, and the reply is lost. The client removes that key and asks again.
duration: 2m
clients:
  - {name: first, work: 5s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: reset, target: first, when: after acquire}
expect:
  limits: {wait-max: 5s}
