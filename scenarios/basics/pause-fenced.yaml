description: The pause of pause-unfenced.yaml, but the resource refuses the late write's old token.
duration: 90s
clients:
  - {name: alice, work: 15s, rounds: 1}
  - {name: bob, start: 1s, work: 5s, rounds: 1}
faults:
  - {do: pause, target: alice, when: before write, for: 40s}
