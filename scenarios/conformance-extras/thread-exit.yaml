description: >-
  The holding thread ends without releasing, and its process lives on. The key must not be renewed
  for ever. Needs the ability `crash-worker`.
duration: 60s
clients:
  - {name: a, work: 45s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: crash, target: holder, part: worker, at: 5s}
