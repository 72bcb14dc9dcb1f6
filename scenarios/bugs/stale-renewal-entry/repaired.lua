-- A watchdog takes its entry out of the table however it ends.

local watched = {}

local function if_mine(lock, ...)
  return redis("EVAL", [[
    if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  ]], 1, lock.key, lock.owner, ...) == 1
end

function acquire(lock)
  return redis("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms) == "OK"
end

local function keep_renewing(lock)
  repeat
    sleep(lock.renew_every_ms)
  until not if_mine(lock, "PEXPIRE", lock.lease_ms)
end

function watchdog(lock)
  if watched[lock.key] then return end
  watched[lock.key] = true
  pcall(keep_renewing, lock)
  watched[lock.key] = nil
end

function release(lock)
  watched[lock.key] = nil
  return if_mine(lock, "DEL")
end
