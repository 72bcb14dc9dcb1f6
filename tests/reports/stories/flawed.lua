-- A SET NX lock with one flaw, which `options.flaw` names.

local OWNED = "return redis.call('GET', KEYS[1]) == ARGV[1] and "

function acquire(lock)
  local flaw = lock.options.flaw
  if flaw == "no-ttl" then
    return redis("SETNX", lock.key, lock.owner) == 1
  end
  if redis("SET", lock.key, lock.owner, "NX", "PX", lock.lease_ms) ~= "OK" then
    return false
  end
  return true, flaw == "counter" and redis("INCR", "counter") or nil
end

function renew(lock)
  if lock.options.flaw == "blind-renewal" then
    return redis("PEXPIRE", lock.key, lock.lease_ms) == 1
  end
  local script = OWNED .. "redis.call('PEXPIRE', KEYS[1], ARGV[2])"
  return redis("EVAL", script, 1, lock.key, lock.owner, lock.lease_ms) == 1
end

function watchdog(lock)
  local function loop()
    repeat
      sleep(lock.renew_every_ms)
    until not renew(lock)
  end
  if lock.options.flaw == "detached" then
    spawn(loop, "watchdog")
  elseif pcall(loop) then
    lost(lock)
  end
end

function wait(lock)
  sleep(lock.options.flaw == "sleepy" and 20000 or 100)
end

function release(lock)
  if lock.options.flaw == "two-steps" then
    return redis("GET", lock.key) == lock.owner and redis("DEL", lock.key) == 1
  end
  return redis("EVAL", OWNED .. "redis.call('DEL', KEYS[1])", 1, lock.key, lock.owner) == 1
end
