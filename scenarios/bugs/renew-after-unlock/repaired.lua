-- A grant that comes after its caller has left is given back.

local function if_mine(lock, ...)
  return redis("EVAL", [[
    if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  ]], 1, lock.key, lock.owner, ...) == 1
end

-- The library's I/O thread makes the attempt, and the caller waits for its future.
local function attempt(lock, future)
  local _, reply = pcall(redis, "SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms)
  future.granted = reply == "OK"
  if not future.granted then return end
  if future.cancelled then return if_mine(lock, "DEL") end
  lock.renewing = future
  repeat
    sleep(lock.renew_every_ms)
  until lock.renewing ~= future or not alive(lock)
    or select(2, pcall(if_mine, lock, "PEXPIRE", lock.lease_ms)) == false
end

function acquire(lock)
  local future = {}
  spawn(function() attempt(lock, future) end)
  while future.granted == nil do
    if not pcall(sleep, 1) then
      future.cancelled = true
      lock.renewing = nil
      return future.granted
    end
  end
  return future.granted
end

function release(lock)
  lock.renewing = nil
  return if_mine(lock, "DEL")
end
