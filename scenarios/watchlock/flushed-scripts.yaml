description: >
  The script cache is emptied before a renewal, a release and a grant. Each is sent again with its
  text.
duration: 2m
clients:
  - {name: first, work: 35s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: flush-scripts, every: 4s}
expect:
  limits: {lost-holds: 0, failed-releases: 0, hand-over-max: 10ms}
