description: >
  Replication takes 400 ms there and back, and twenty threads take different locks. No grant waits
  for more than two acknowledgements in turn.
duration: 10s
redis: {topology: replicated, replication-lag: 200ms}
clients:
  - {name: app, threads: 20, locks: 5000, start: 0s..1s, wait: 0s, work: 1s, think: 0s..1s}
expect:
  limits: {wait-max: 850ms, failed-releases: 0}
