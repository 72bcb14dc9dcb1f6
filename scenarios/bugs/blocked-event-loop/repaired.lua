-- The worker trusts only the lease that Redis last confirmed.

local function if_mine(lock, ...)
  return redis("EVAL", [[
    if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  ]], 1, lock.key, lock.owner, ...) == 1
end

function acquire(lock)
  valid_until(lock, now_ms() + lock.lease_ms)
  return redis("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms) == "OK"
end

function renew(lock)
  local sent_ms = now_ms()
  if not if_mine(lock, "PEXPIRE", lock.lease_ms) then return false end
  valid_until(lock, sent_ms + lock.lease_ms)
  return true
end

function release(lock)
  return if_mine(lock, "DEL")
end
