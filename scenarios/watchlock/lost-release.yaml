description: >
  One release is lost on its way, and another loses its reply. Both are sent again, and both
  succeed.
duration: 2m
clients:
  - {name: first, work: 5s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: reset, target: first, when: before release}
  - {do: reset, target: second, when: after release}
expect:
  limits: {failed-releases: 0, hand-over-max: 50ms}
