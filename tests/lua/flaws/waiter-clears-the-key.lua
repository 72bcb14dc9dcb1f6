-- foreign-release: a waiter clears away a key that it has just seen to be gone.
function wait(lock, remaining_ms)
  local ttl_ms = redis("PTTL", lock.key)
  if ttl_ms == -2 then redis("DEL", lock.key) end
  sleep(math.min(lock.retry_every_ms, remaining_ms))
end
