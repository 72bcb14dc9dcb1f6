description: >
  The wall clocks of the holder and the waiter step by an hour. Neither reads them.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: clock-jump, target: first, at: 5s, by: 1h}
  - {do: clock-jump, target: second, at: 5s, by: -1h}
expect:
  limits: {lost-holds: 0, hand-over-max: 10ms}
