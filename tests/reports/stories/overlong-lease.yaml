duration: 100s
lock: {use: flawed.lua, options: {flaw: no-ttl}}
clients: [{name: alice, rounds: 1}]
expect: {violates: [overlong-lease]}
