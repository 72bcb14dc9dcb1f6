description: >-
  Redis forgets its scripts between two renewals, and again before the release. The hold should
  survive.
duration: 55s
clients:
  - {name: a, work: 45s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: flush-scripts, at: 15s}
  - {do: flush-scripts, at: 43s}
expect:
  limits: {lost-holds: 0, failed-releases: 0}
