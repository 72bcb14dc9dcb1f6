description: >
  The holder's clock runs 10% slow while it is cut off. That is beyond the drift allowance, so it
  believes for too long. Fencing keeps the resource safe.
duration: 2m
clients:
  - {name: first, work: 31s, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: clock-drift, target: first, at: 0s, rate: 0.9}
  - {do: partition, target: first, at: 5s}
expect:
  violates: [overlap, silent-loss]
