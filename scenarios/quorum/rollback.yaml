description: >
  Every server grants, and all three replies are lost. The attempt is undone on each.
duration: 2m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: first, wait: 0s, rounds: 1}
  - {name: second, start: 5s, work: 5s, rounds: 1}
faults:
  - {do: delay, target: first, when: after acquire, by: 4s, for: 1s, direction: replies}
expect:
  limits: {wait-max: 3100ms}
