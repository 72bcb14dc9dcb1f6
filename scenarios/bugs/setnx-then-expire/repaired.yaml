name: setnx-then-expire-repaired
description: >-
  The same schedule as broken.yaml. One command sets the key with its TTL.
  https://github.com/laravel/framework/issues/31166
lock: {use: repaired.lua}
duration: 2m
clients:
  - {name: a, rounds: 2}
faults:
  - {do: crash, target: a, when: after acquire, nth: 2}
