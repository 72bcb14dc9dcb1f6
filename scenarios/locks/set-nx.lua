-- The simple lock done right: SET NX with a random value, and owner-checked scripts.
--
-- It never touches another's key. It gives no token and keeps no deadline of its own, so a holder
-- that is paused or cut off for longer than the lease goes on believing. fenced.lua adds both.

local RENEW = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call("PEXPIRE", KEYS[1], ARGV[2])
]]

local RELEASE = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call("DEL", KEYS[1])
]]

function acquire(lock)
  local value = random_id()
  if not redis("SET", lock.key, value, "NX", "PX", lock.lease_ms) then return false end
  lock.value = value
  return true
end

function renew(lock)
  return redis("EVAL", RENEW, 1, lock.key, lock.value, lock.lease_ms) == 1
end

function release(lock)
  return redis("EVAL", RELEASE, 1, lock.key, lock.value) == 1
end
