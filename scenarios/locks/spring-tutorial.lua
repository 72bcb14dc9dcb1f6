-- The hand-written lock of Spring Boot tutorials: check, then act, with a thread id for an owner.
--
-- It has no watchdog. The tutorial's program is `renew-every: never` with `extend-after: work`.

local function is_mine(lock)
  return redis("GET", lock.key) == tostring(lock.thread)
end

function acquire(lock)
  return redis("SET", lock.key, lock.thread, "NX", "PX", lock.lease_ms) == "OK"
end

function renew(lock)
  return is_mine(lock) and redis("PEXPIRE", lock.key, lock.lease_ms) == 1
end

function release(lock)
  return is_mine(lock) and redis("DEL", lock.key) == 1
end
