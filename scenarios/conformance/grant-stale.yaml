description: >-
  The client is paused as its grant is on the way, until the key has expired. It must not trust
  that grant.
duration: 60s
lock: {timeout: 40s} # or a timeout that races with the reply would decide
clients:
  - {name: a, work: 10s, rounds: 1}
  - {name: b, start: 2s, work: 20s, think: 1s}
faults:
  - {do: pause, target: a, when: after acquire, for: 35s}
expect: {grace: 4s}
