-- stall: a TTL that rounds down to 0 s makes BLPOP wait for ever.
RELEASE = RELEASE:gsub('return redis.call%("DEL"', 'redis.call("LPUSH", "go:" .. KEYS[1], 1) %0')
function wait(lock)
  local ttl_ms = redis("PTTL", lock.key)
  if ttl_ms >= 0 then redis("BLPOP", "go:" .. lock.key, math.min(ttl_ms // 1000, 1)) end
end
