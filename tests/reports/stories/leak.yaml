duration: 100s
lock: {use: flawed.lua, options: {flaw: detached}}
clients: [{name: alice, work: 45s, rounds: 1}]
faults: [{do: crash, part: worker, target: alice, at: 12s}]
expect: {violates: [leak]}
