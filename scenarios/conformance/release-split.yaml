description: >-
  The second command of a release, if there is one, is held up until another has the lock. This
  catches an owner check that is apart from the delete.
duration: 60s
clients:
  - {name: a, work: 5s, rounds: 1}
  - {name: b, start: 2s, work: 20s, think: 1s}
faults:
  - {do: delay, target: a, when: before any in release, nth: 2, by: 35s, optional: true}
