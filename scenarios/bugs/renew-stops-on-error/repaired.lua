-- A renewal that fails is tried again at the next turn.

local function if_mine(lock, ...)
  return redis("EVAL", [[
    if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
    return redis.call(ARGV[2], KEYS[1], unpack(ARGV, 3))
  ]], 1, lock.key, lock.owner, ...) == 1
end

function acquire(lock)
  return redis("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms) == "OK"
end

function watchdog(lock)
  repeat
    sleep(lock.renew_every_ms)
    local answered, mine = pcall(if_mine, lock, "PEXPIRE", lock.lease_ms)
  until answered and not mine
  lost(lock)
end

function release(lock)
  return if_mine(lock, "DEL")
end
