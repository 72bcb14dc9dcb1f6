description: >-
  A replica is promoted while the old primary lives on. Client a keeps its connection and its
  renewals succeed, but they no longer reach the new primary. There the key expires, and b takes
  it.
duration: 2m
lock: {use: set-nx}
redis: {topology: replicated}
clients:
  - {name: a, work: 60s, rounds: 1}
  - {name: b, start: 20s, rounds: 1}
faults:
  - {do: failover, at: 15s, old-primary: lives}
expect:
  violates: [overlap, silent-loss, stale-write]
  tolerates: [missed-renewal] # they all went to the wrong server
