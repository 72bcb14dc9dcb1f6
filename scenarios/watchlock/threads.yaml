description: >
  Eight threads in each of two processes share a lock, entering it three deep. Each release wakes
  the next.
duration: 1m
clients:
  - {name: app, count: 2, threads: 8, work: 100ms..2s, think: 0s..1s, reenter: 2}
expect:
  limits: {hand-over-max: 10ms, lost-holds: 0, failed-releases: 0}
