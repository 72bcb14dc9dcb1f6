-- stall: one signal wakes one waiter, which may be gone.
RELEASE = RELEASE:gsub('return redis.call%("DEL"',
  'redis.call("DEL", "signal:" .. KEYS[1]) redis.call("LPUSH", "signal:" .. KEYS[1], 1) %0')
function wait(lock, remaining_ms)
  local ttl_ms = redis("PTTL", lock.key)
  if ttl_ms <= 0 then return end
  redis("BLPOP", "signal:" .. lock.key, math.min(ttl_ms, remaining_ms) / 1000)
end
