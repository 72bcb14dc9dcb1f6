description: >-
  The repair is set-nx: a random owner id, scripts that check and act in one step, and a watchdog
  in place of the extension by hand. Each group meets one of the four schedules that broke the
  tutorial's lock.
duration: 2m
lock: {use: set-nx}
clients:
  - {name: unlock-race, locks: [a], threads: 2, work: 20s, rounds: 1}
  - {name: extend-race, locks: [b], threads: 2, work: 20s, extend-after: 5s, rounds: 1}
  - {name: thread-id, locks: [c], count: 2, work: 20s, rounds: 1}
  - {name: overrun, locks: [d], threads: 2, work: 40s, rounds: 1}
faults:
  - {do: delay, target: unlock-race, when: before release, by: 35s}
  - {do: pause, target: extend-race, part: worker, when: after renew, for: 35s}
  - {do: pause, target: thread-id, when: before release, for: 35s}
