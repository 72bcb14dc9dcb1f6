-- foreign-release: a waiter breaks a lock that its own wall clock calls stale.
local careful = renew
local function stamp(lock)
  redis("SET", "until:" .. lock.key, wall_ms() + lock.lease_ms, "PX", lock.lease_ms)
end
function renew(lock)
  if careful(lock) == false then return false end
  stamp(lock)
end
function wait(lock, remaining_ms)
  local until_ms = tonumber(redis("GET", "until:" .. lock.key) or math.huge)
  if until_ms < wall_ms() then redis("DEL", lock.key, "until:" .. lock.key) end
  sleep(math.min(lock.retry_every_ms, remaining_ms))
end
