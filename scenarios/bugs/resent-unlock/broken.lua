-- An unlock whose reply was lost is sent again, and counts down twice.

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
  return redis("EVAL", ACQUIRE, 1, lock.key, lock.owner, lock.lease_ms) == 1
end

function release(lock)
  local function unlock()
    return redis("EVAL", RELEASE, 1, lock.key, lock.owner) == 1
  end
  local answered, mine = pcall(unlock)
  if answered then return mine end
  return unlock()
end
