description: >-
  The holder is paused for longer than its lease, as by a long garbage collection. On waking it
  must not carry on as the holder.
duration: 65s
clients:
  - {name: a, work: 20s, rounds: 1}
  - {name: b, start: 2s, work: 25s, think: 1s}
faults:
  - {do: pause, target: holder, at: 5s, for: 35s}
