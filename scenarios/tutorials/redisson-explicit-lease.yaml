description: >-
  tryLock(100, 10, SECONDS) around 20 s of work, trusting the watchdog. But an explicit lease
  turns the watchdog off: the key expires halfway, the second client gets in, and unlock throws.
duration: 1m
lock: {use: redisson, lease: 10s, renew-every: never}
clients:
  - {name: app, count: 2, wait: 100s, work: 20s, rounds: 1}
expect:
  violates: [silent-loss, overlap, stale-write]
