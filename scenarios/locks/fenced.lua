-- set-nx with what it takes to pass the gauntlet: a token, a deadline and a thorough clean-up.

-- The token follows Redis's clock, so it keeps growing when the counter is lost. A request that
-- arrives after its not-after time does nothing, which is what lets a clean-up ever finish.
local ACQUIRE = [[
  local time = redis.call("TIME")
  local now_us = time[1] * 1e6 + time[2]
  if now_us > tonumber(ARGV[3]) then return 0 end
  if not redis.call("SET", KEYS[1], ARGV[1], "NX", "PX", ARGV[2]) then return 0 end
  local token = math.max((redis.call("GET", KEYS[2]) or 0) + 1, now_us)
  redis.call("SET", KEYS[2], string.format("%d", token))
  return token
]]

local RENEW = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call("PEXPIRE", KEYS[1], ARGV[2])
]]

local RELEASE = [[
  if redis.call("GET", KEYS[1]) ~= ARGV[1] then return 0 end
  return redis.call("DEL", KEYS[1])
]]

local function redis_time_us()
  local time = redis("TIME")
  return time[1] * 1000000 + time[2]
end

-- The lease began at some time after the request left, and clocks may differ by 1%.
local function trust(lock, sent_ms)
  valid_until(lock, sent_ms + lock.lease_ms * 0.99)
end

-- For a request whose outcome is unknown: it may have run, or may still be on its way.
local function clean_up(lock, value, not_after_us)
  local function settled()
    local final = redis_time_us() > not_after_us
    redis("EVAL", RELEASE, 1, lock.key, value)
    return final
  end
  spawn(function()
    repeat
      sleep(lock.retry_every_ms)
    until select(2, pcall(settled)) == true
  end)
end

function acquire(lock)
  local value, sent_ms = random_id(), now_ms()
  local not_after_us = redis_time_us() + lock.timeout_ms * 1000
  local answered, token = pcall(redis, "EVAL", ACQUIRE, 2, lock.key, "fence:" .. lock.key,
    value, lock.lease_ms, not_after_us)
  if not answered then clean_up(lock, value, not_after_us) end
  if not answered or token == 0 then return false end
  lock.value = value
  trust(lock, sent_ms)
  return true, token
end

function renew(lock)
  local sent_ms = now_ms()
  if redis("EVAL", RENEW, 1, lock.key, lock.value, lock.lease_ms) == 0 then return false end
  trust(lock, sent_ms)
  return true
end

function release(lock)
  local answered, reply = pcall(redis, "EVAL", RELEASE, 1, lock.key, lock.value)
  if answered then return reply == 1 end
  clean_up(lock, lock.value, 0)
  error(reply)
end
