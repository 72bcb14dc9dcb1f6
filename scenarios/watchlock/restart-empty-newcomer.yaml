description: >
  Redis restarts empty while the holder is cut off. A client that starts afterwards can't tell it
  from a new server, and takes the lock. Its token is greater, so fencing keeps the resource safe.
duration: 2m
clients:
  - {name: first, work: 15s, rounds: 1}
  - {name: second, start: 8s, work: 20s, rounds: 1}
faults:
  - {do: partition, target: first, at: 4s, for: 40s}
  - {do: crash, target: redis, at: 5s, for: 1s}
expect:
  violates: [overlap, silent-loss]
