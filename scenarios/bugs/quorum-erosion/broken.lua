-- Renewal never restores the key on a node that has restarted empty.

local IF_MINE = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
]]

local function majority_agrees(...)
  local count = 0
  for node = 1, node_count() do
    local _, reply = pcall(redis_at, node, ...)
    if reply == "OK" or reply == 1 then count = count + 1 end
  end
  return count > node_count() / 2
end

local function set(lock)
  return majority_agrees("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms)
end

function release(lock)
  return majority_agrees("EVAL", IF_MINE, 1, lock.key, lock.owner, "DEL")
end

function acquire(lock)
  if set(lock) then return true end
  release(lock)
  return false
end

function renew(lock)
  local mine = majority_agrees("EVAL", IF_MINE, 1, lock.key, lock.owner, "PEXPIRE", lock.lease_ms)
  return mine
end
