name: setnx-then-expire
description: >-
  The key and its TTL are two commands. A crash between them leaves a key that never expires.
  https://github.com/laravel/framework/issues/31166
lock: {use: broken.lua}
duration: 2m
clients:
  - {name: a, rounds: 2}
faults:
  - {do: crash, target: a, when: after acquire, nth: 2}
expect:
  violates: [leak]
