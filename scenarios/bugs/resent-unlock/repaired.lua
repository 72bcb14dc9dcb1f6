-- Each unlock has an id, and Redis remembers the ids that it has served.

local ACQUIRE = [[
  if redis.call("EXISTS", KEYS[1]) == 1 and not redis.call("HGET", KEYS[1], ARGV[1]) then
    return 0
  end
  redis.call("HINCRBY", KEYS[1], ARGV[1], 1)
  return redis.call("PEXPIRE", KEYS[1], ARGV[2])
]]

local RELEASE = [[
  if redis.call("EXISTS", KEYS[2]) == 1 then return 1 end
  if not redis.call("HGET", KEYS[1], ARGV[1]) then return 0 end
  if redis.call("HINCRBY", KEYS[1], ARGV[1], -1) == 0 then redis.call("DEL", KEYS[1]) end
  redis.call("SET", KEYS[2], 1, "PX", ARGV[2])
  return 1
]]

function acquire(lock)
  return redis("EVAL", ACQUIRE, 1, lock.key, lock.owner, lock.lease_ms) == 1
end

function release(lock)
  local latch = "unlocked:" .. random_id()
  local function unlock()
    return redis("EVAL", RELEASE, 2, lock.key, latch, lock.owner, lock.lease_ms) == 1
  end
  local answered, mine = pcall(unlock)
  if answered then return mine end
  return unlock()
end
