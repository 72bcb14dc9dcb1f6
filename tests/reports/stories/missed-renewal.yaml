duration: 100s
lock: {use: flawed.lua}
clients: [{name: alice, work: 60s, rounds: 1}]
faults: [{do: reset, target: alice, when: before renew, nth: 2}]
expect: {violates: [missed-renewal], tolerates: [silent-loss]}
