-- A waiter subscribes and sleeps without looking at the lock again.

local function if_mine(lock, ...)
  return redis("EVAL", [[
    if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  ]], 1, lock.key, lock.owner, ...) == 1
end

function acquire(lock)
  return redis("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms) == "OK"
end

function wait(lock, remaining_ms)
  local ttl_ms = redis("PTTL", lock.key)
  local releases <close> = subscribe("released:" .. lock.key)
  releases:next(math.min(ttl_ms + 1, remaining_ms))
end

function renew(lock)
  return if_mine(lock, "PEXPIRE", lock.lease_ms)
end

function release(lock)
  return redis("EVAL", [[
    if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
    redis.call("PUBLISH", "released:" .. KEYS[1], "")
    return redis.call("DEL", KEYS[1])
  ]], 1, lock.key, lock.owner) == 1
end
