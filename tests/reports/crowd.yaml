description: Five hundred clients on 25 locks, with a pause that outlasts the lease.
duration: 3m
lock: {use: redisson}
clients: [{name: app, count: 500, locks: 25, start: 0s..30s, work: 100ms..5s, think: 10s..2m}]
faults:
  - {do: pause, target: holder, at: 1m, for: 40s}
  - {do: crash, target: holder, every: 1m..2m, for: 1s..40s}
expect: {violates: [silent-loss], tolerates: [overlap, stale-write]}
