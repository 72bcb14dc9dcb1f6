-- redis-py's Lock, with a heartbeat of the application's that calls reacquire().
--
-- The library renews nothing by itself: `renew-every: never` is a program without the heartbeat.
-- With the option `extend: true` it calls extend(), which adds to the time that is left.

local RENEW = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  local left = ARGV[3] == "extend" and redis.call("PTTL", KEYS[1]) or 0
  return redis.call("PEXPIRE", KEYS[1], left + ARGV[2])
]]

local RELEASE = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call("DEL", KEYS[1])
]]

function acquire(lock)
  local token = random_id()
  local answered, reply = pcall(redis, "SET", lock.key, token, "NX", "PX", lock.lease_ms)
  if not answered then
    give_up(lock) -- the exception reaches the caller
    error(reply)
  end
  if reply then lock.token = token end
  return reply == "OK"
end

function renew(lock)
  local how = lock.options.extend and "extend" or "reacquire"
  return redis("EVAL", RENEW, 1, lock.key, lock.token, lock.lease_ms, how) == 1
end

function release(lock)
  return redis("EVAL", RELEASE, 1, lock.key, lock.token) == 1
end
