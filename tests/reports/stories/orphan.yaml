duration: 100s
lock: {use: flawed.lua}
clients: [{name: alice, rounds: 1}]
faults: [{do: reset, target: alice, when: after acquire}]
expect: {violates: [orphan]}
