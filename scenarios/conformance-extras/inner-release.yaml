description: >-
  A reset loses the reply to the first release that Redis sees of a lock entered twice. It must
  count once. Needs a re-entrant lock.
duration: 55s
clients:
  - {name: a, work: 20s, reenter: 1, rounds: 1}
  - {name: b, start: 2s, work: 2s, think: 1s}
faults:
  - {do: reset, target: a, when: after release}
