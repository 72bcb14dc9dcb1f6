description: >-
  The holder is paused between its last check and its write. Only a fencing token can stop that
  write.
duration: 50s
clients:
  - {name: a, work: 5s, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: pause, target: a, when: before write, for: 35s}
  # So that what it believes on waking lasts long enough for a live run to be sure of.
  - {do: delay, target: a, from: resource, direction: replies, at: 30s, by: 1s}
expect:
  tolerates: [overlap, silent-loss] # holder-pause judges these
