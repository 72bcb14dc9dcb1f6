-- Owner ids come from the clock, and an equal id counts as re-entry.

local ACQUIRE = [[
  if redis.call("EXISTS", KEYS[1]) == 1 and not redis.call("HGET", KEYS[1], ARGV[1]) then
    return 0
  end
  redis.call("HINCRBY", KEYS[1], ARGV[1], 1)
  return redis.call("PEXPIRE", KEYS[1], ARGV[2])
]]

local RELEASE = [[
  if not redis.call("HGET", KEYS[1], ARGV[1]) then return 0 end
  if redis.call("HINCRBY", KEYS[1], ARGV[1], -1) == 0 then redis.call("DEL", KEYS[1]) end
  return 1
]]

function acquire(lock)
  lock.id = lock.id or "lock_token:" .. wall_ms() // 1000
  return redis("EVAL", ACQUIRE, 1, lock.key, lock.id, lock.lease_ms) == 1
end

function release(lock)
  return redis("EVAL", RELEASE, 1, lock.key, lock.id) == 1
end
