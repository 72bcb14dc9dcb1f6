description: The pause of pause-unfenced.yaml, but the resource refuses the late write's old token.
duration: 90s
clients:
  - {name: app, count: 2, work: 15s, rounds: 1}
faults:
  - {do: pause, target: holder, when: before write, for: 40s}
