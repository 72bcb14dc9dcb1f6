-- missed-renewal: the time spent waiting is taken off the lease.
local careful = acquire
function acquire(lock)
  if now_ms() - (lock.tried_ms or -1e9) > 2 * lock.retry_every_ms then lock.began_ms = now_ms() end
  lock.tried_ms = now_ms()
  local granted, token = careful(lock)
  if granted then trust(lock, lock.began_ms) end
  return granted, token
end
