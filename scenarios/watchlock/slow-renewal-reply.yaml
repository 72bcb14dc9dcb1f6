description: >
  A renewal's reply takes 2.5 s, and then the holder is cut off. Its deadline counts from the
  request, so it stops before the key expires.
duration: 2m
clients:
  - {name: first, work: 1m, rounds: 1}
  - {name: second, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: delay, target: first, when: after renew, by: 2500ms}
  - {do: partition, target: first, at: 15s}
