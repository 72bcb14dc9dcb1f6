description: >-
  The holder is paused between its last check and its write. Only a fencing token can stop that
  write.
duration: 50s
clients:
  - {name: a, work: 5s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: pause, target: a, when: before write, for: 35s}
expect:
  tolerates: [overlap, silent-loss] # holder-pause judges these
