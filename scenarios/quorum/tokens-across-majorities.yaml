description: >
  One server's clock is an hour ahead, and sets the first token. The next majority lacks that
  server, and still gives a greater one.
duration: 2m
redis: {topology: quorum, nodes: 3}
clients:
  - {name: first, start: 1s, work: 2s, rounds: 1}
  - {name: second, start: 6s, work: 2s, rounds: 1}
faults:
  - {do: clock-jump, target: redis-1, at: 0s, by: 1h}
  - {do: partition, target: first, from: redis-3, at: 0s}
  - {do: crash, target: redis-1, at: 5s}
