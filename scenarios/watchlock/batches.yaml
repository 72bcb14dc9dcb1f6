description: >
  One process holds many locks, and renews them in batches. A reset loses a whole batch, and no
  hold.
duration: 2m
clients:
  - {name: app, threads: 150, locks: 5000, start: 0s..400ms, wait: 0s, work: 70s, rounds: 1}
faults:
  - {do: reset, target: app, when: before renew}
expect:
  limits: {lost-holds: 0, min-lease-left: 19s}
