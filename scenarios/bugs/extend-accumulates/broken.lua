-- Extending adds to the time that is left.

local EXTEND = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call("PEXPIRE", KEYS[1], redis.call("PTTL", KEYS[1]) + ARGV[2])
]]

local function if_mine(lock, ...)
  return redis("EVAL", [[
    if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  ]], 1, lock.key, lock.owner, ...) == 1
end

function acquire(lock)
  return redis("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms) == "OK"
end

function renew(lock)
  return redis("EVAL", EXTEND, 1, lock.key, lock.owner, lock.lease_ms) == 1
end

function release(lock)
  return if_mine(lock, "DEL")
end
