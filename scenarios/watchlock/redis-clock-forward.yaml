description: >
  Redis's clock leaps past the lease, and another takes the lock. The holder hears at its next
  renewal, and fencing keeps the resource safe.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 3s, work: 20s, rounds: 1}
faults:
  - {do: clock-jump, target: redis, at: 2s, by: 1m}
expect:
  violates: [overlap, silent-loss]
  limits: {notice-max: 8100ms}
