-- A grant that no replica acknowledges is refused but not undone.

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

function release(lock)
  return redis("EVAL", RELEASE, 1, lock.key, lock.owner) == 1
end

function acquire(lock)
  if redis("EVAL", ACQUIRE, 1, lock.key, lock.owner, lock.lease_ms) == 0 then return false end
  if redis("WAIT", 1, lock.timeout_ms // 3) == 1 then return true end
  return false
end
