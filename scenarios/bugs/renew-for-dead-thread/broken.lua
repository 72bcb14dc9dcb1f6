-- The watchdog never asks whether its worker still lives.

local held = {}

local function if_mine(lock, ...)
  return redis("EVAL", [[
    if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  ]], 1, lock.key, lock.owner, ...) == 1
end

local function renew_all(every_ms)
  while true do
    sleep(every_ms)
    for lock in pairs(held) do
      if held[lock] then pcall(if_mine, lock, "PEXPIRE", lock.lease_ms) end
    end
  end
end

local started = false

function acquire(lock)
  if not redis("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms) then return false end
  held[lock] = true
  if not started then spawn(function() renew_all(lock.renew_every_ms) end, "watchdog") end
  started = true
  return true
end

function release(lock)
  held[lock] = nil
  return if_mine(lock, "DEL")
end
