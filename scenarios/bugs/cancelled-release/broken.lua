-- The client forgets its owner id before the release has succeeded.

local function if_mine(lock, ...)
  return redis("EVAL", [[
    if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  ]], 1, lock.key, lock.owner, ...) == 1
end

function acquire(lock)
  lock.locked = redis("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms) == "OK"
  return lock.locked
end

function renew(lock)
  return if_mine(lock, "PEXPIRE", lock.lease_ms)
end

local function unlock(lock)
  if not lock.locked then return false end
  lock.locked = false
  local mine = if_mine(lock, "DEL")
  return mine
end

-- The application tries once more if the first try is interrupted.
function release(lock)
  local answered, mine = pcall(unlock, lock)
  if answered then return mine end
  return unlock(lock)
end
