-- stall: a waiter relies on a message, which an expiry does not send.
RELEASE = RELEASE:gsub('return redis.call%("DEL"', 'redis.call("PUBLISH", KEYS[1], "") %0')
function wait(lock, remaining_ms)
  local releases <close> = subscribe(lock.key)
  if redis("EXISTS", lock.key) == 1 then releases:next(remaining_ms) end
end
