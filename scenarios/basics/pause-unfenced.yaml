description: >
  A holder is paused for longer than its lease, just before its write. No lock can stop that write;
  only a resource that checks tokens can. See pause-fenced.yaml.
duration: 90s
clients:
  - {name: alice, work: 15s, rounds: 1}
  - {name: bob, start: 1s, work: 5s, rounds: 1}
resource: {fencing: false}
faults:
  - {do: pause, target: alice, when: before write, for: 40s}
expect:
  violates: [stale-write]
