description: >-
  Every single-server fault, aimed at the moments that matter to any lock. A lock can avoid all that
  it finds. Try yours with --set lock.use=FILE.
duration: 15m
seeds: 10
lock: {retry-every: 1s}

# Each group has locks of its own and meets one family of faults, so a violation names its cause.
# Faults are rare enough, and rests long enough, for what they leave behind to be seen.
clients:
  # First, so that --set clients.0.reenter=0 spares a lock that is never entered twice.
  - {name: nested, locks: [nested-a, nested-b], count: 4, start: 4m, reenter: 2, wait: 0s,
     work: 1s..80s, think: 0s..30s}
  - {name: server, locks: [server], count: 2, rounds: 4}
  - {name: impatient, locks: [impatient], count: 2, start: 1m, wait: 0s, think: 0s..70s}
  - {name: acquiring, locks: [acquiring], count: 3, start: 1m, wait: 0s..20s, work: 0s..10s,
     think: 0s..70s}
  - {name: waiting, locks: [waiting], count: 3, start: 1m, work: 2s..10s, think: 8s..20s}
  - {name: renewing, locks: [renewing], start: 1m, work: 40s..100s, think: 0s..10s}
  - {name: losing, locks: [losing], count: 2, start: 1m, work: 15s..80s, think: 0s..60s}
  - {name: releasing, locks: [releasing], count: 3, start: 1m, work: 0s..30s, think: 0s..50s}
  - {name: threads, locks: [left, right], threads: 4, start: 1m, wait: 0s..80s,
     work: 0s..70s, think: 0s..30s}
  # Its holds end just as a renewal is due.
  - {name: edge, locks: [edge], count: 2, start: 1m, work: 9995ms..10005ms, think: 0s..50s}

# Faults left to chance are optional: one seed need not have them all, and a lock need not renew.
faults:
  # No lock survives losing its key in a hold. So Redis loses it in the first minute, while only one
  # lock is in use, and just after its holder has stopped believing.
  - {do: evict, target: redis, when: before release, nth: 1}
  - {do: clock-jump, target: redis, when: before release, nth: 2, by: 1m}
  - {do: crash, target: redis, when: before release, nth: 4, for: 2s}
  - {do: clock-jump, target: redis, at: 10m..14m, by: -20s..-1s}
  - {do: clock-drift, target: redis, at: 2m..14m, rate: 1.002, for: 40s}
  - {do: pause, target: redis, at: 2m..14m, for: 1s..40s}
  - {do: fill-memory, target: releasing, when: before release, chance: 0.03, for: 100ms..2s,
     optional: true}
  - {do: reset, target: redis, at: 2m..14m}
  - {do: flush-scripts, at: 2m..4m, every: 2m..6m}

  - {do: delay, target: acquiring, when: before any in acquire, chance: 0.05, by: 0s..8s,
     optional: true}
  - {do: delay, target: acquiring, when: after any in acquire, chance: 0.03, by: 0s..8s,
     optional: true}
  - {do: pause, target: acquiring, when: after any in acquire, chance: 0.02, for: 25s..45s,
     optional: true}
  - {do: pause, target: acquiring, when: before write, chance: 0.05, for: 25s..60s, optional: true}
  - {do: clock-jump, target: acquiring, every: 2m..10m, by: -2m..2m}

  - {do: cancel, target: impatient, when: after any in acquire, chance: 0.1, optional: true}
  - {do: reset, target: impatient, when: after any in acquire, chance: 0.1, optional: true}
  - {do: delay, target: impatient, when: before any in acquire, chance: 0.05, by: 2s..8s,
     optional: true}
  - {do: delay, target: impatient, when: after any in acquire, chance: 0.05, by: 2s..8s,
     optional: true}
  - {do: crash, target: impatient, when: after any in acquire, chance: 0.03, for: 1s..60s,
     optional: true}
  - {do: crash, target: impatient, part: worker, when: after any in acquire, chance: 0.03, for: 60s,
     optional: true}

  - {do: delay, target: waiting, when: before any in acquire, chance: 0.1, by: 0s..3s,
     optional: true}
  - {do: pause, target: waiting, when: after any in acquire, chance: 0.04, for: 5s..20s,
     optional: true}
  - {do: cancel, target: waiting, when: after any in acquire, chance: 0.01, optional: true}
  - {do: crash, target: waiting, every: 4m..12m, for: 1s..20s}

  - {do: reset, target: renewing, when: before any in renew, chance: 0.06, optional: true}
  - {do: reset, target: renewing, when: after any in renew, chance: 0.03, optional: true}
  - {do: delay, target: renewing, when: after any in renew, chance: 0.06, by: 1s..6s,
     optional: true}
  - {do: crash, target: renewing, part: worker, at: 8m..14m, for: 60s}
  - {do: clock-jump, target: renewing, every: 2m..6m, by: -2m..2m}

  - {do: delay, target: losing, when: before any in renew, chance: 0.05, by: 15s..45s,
     optional: true}
  - {do: pause, target: losing, when: after any in renew, chance: 0.05, for: 15s..45s,
     optional: true}
  - {do: pause, target: losing, part: watchdog, every: 3m..8m, for: 15s..50s}
  - {do: partition, target: losing, every: 3m..8m, for: 15s..50s}

  - {do: reset, target: releasing, when: before any in release, chance: 0.05, optional: true}
  - {do: reset, target: releasing, when: after any in release, chance: 0.05, optional: true}
  - {do: cancel, target: releasing, when: before any in release, chance: 0.03, optional: true}
  - {do: delay, target: releasing, when: before any in release, chance: 0.08, by: 2s..45s,
     optional: true}
  - {do: pause, target: releasing, when: after any in release, chance: 0.08, for: 25s..45s,
     optional: true}
  - {do: crash, target: releasing, when: after any in release, chance: 0.02, for: 1s..60s,
     optional: true}

  - {do: reset, target: nested, when: after any in release, chance: 0.1, optional: true}
  - {do: reset, target: nested, when: after any in acquire, chance: 0.03, optional: true}
  - {do: delay, target: nested, when: after any in release, chance: 0.05, by: 2s..6s,
     optional: true}
  - {do: pause, target: nested, when: after any in acquire, chance: 0.06, for: 35s..70s,
     optional: true}
  - {do: cancel, target: nested, when: after any in acquire, chance: 0.02, optional: true}
  - {do: partition, target: nested, every: 5m..14m, for: 25s..45s}

  - {do: crash, target: threads, part: worker, every: 3m..9m, for: 1s..90s}
  - {do: pause, target: threads, part: worker, every: 4m..12m, for: 25s..60s}
  - {do: delay, target: threads, when: after any in release, chance: 0.3, by: 1s..3s,
     optional: true}
  - {do: cancel, target: threads, every: 2m..8m}
  - {do: partition, target: threads, direction: replies, every: 5m..14m, for: 2s..45s}
  - {do: clock-drift, target: threads, every: 5m..14m, rate: 0.995, for: 60s}

  - {do: delay, target: edge, when: before any in renew, chance: 0.2, by: 0s..2s, optional: true}
  - {do: pause, target: edge, when: after acquire, chance: 0.02, for: 29990ms..30010ms,
     optional: true}
