description: Two processes of two threads each take turns at one lock. Nothing goes wrong.
duration: 30s
clients:
  - {name: app, count: 2, threads: 2, work: 100ms..1s, think: 0s..2s}
expect:
  limits: {lost-holds: 0, failed-releases: 0}
