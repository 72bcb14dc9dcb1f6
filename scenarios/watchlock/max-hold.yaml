description: >
  A holder that never finishes is told at the cap, and the waiter gets its turn. To the checker, a
  cap is a renewal that was missed.
duration: 2m
lock:
  options: {max-hold: 45s}
clients:
  - {name: first, work: forever, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
expect:
  violates: [missed-renewal]
  limits: {hold-max: 45001ms}
