description: >
  The holder's clock runs 0.8% slow while it is cut off. The drift allowance covers that.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: clock-drift, target: first, at: 0s, rate: 0.992}
  - {do: partition, target: first, at: 5s}
