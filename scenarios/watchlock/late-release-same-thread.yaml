description: >
  A release arrives late, when the same thread has taken the lock again. Each hold has a field of
  its own, so it deletes nothing.
duration: 2m
clients:
  - {name: app, work: 20s, think: 1s, rounds: 2}
faults:
  - {do: delay, target: app, when: before release, by: 10s}
expect:
  limits: {lost-holds: 0}
