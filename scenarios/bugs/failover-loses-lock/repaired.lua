-- A grant counts only once the replicas have acknowledged it.

local function if_mine(lock, ...)
  return redis("EVAL", [[
    if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  ]], 1, lock.key, lock.owner, ...) == 1
end

function acquire(lock)
  local replicas = tonumber(redis("INFO", "replication"):match("connected_slaves:(%d+)"))
  if not redis("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms) then return false end
  if redis("WAIT", replicas, lock.timeout_ms // 3) >= replicas then return true end
  if_mine(lock, "DEL")
  return false
end

function renew(lock)
  return if_mine(lock, "PEXPIRE", lock.lease_ms)
end

function release(lock)
  return if_mine(lock, "DEL")
end
