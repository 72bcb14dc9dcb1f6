description: >
  Six clients race for one lock on five servers, and often split them. Somebody always wins soon.
duration: 20s
redis: {topology: quorum, nodes: 5}
clients:
  - {name: app, count: 6, work: 500ms, think: 1s}
expect:
  limits: {hand-over-max: 100ms, lost-holds: 0}
