-- missed-renewal: the first release of a nested hold stops its watchdog.
local careful_acquire, careful_renew, careful_release = acquire, renew, release
function acquire(lock)
  local granted, token = true, nil
  if (lock.depth or 0) == 0 then granted, token = careful_acquire(lock) end
  if granted then lock.depth, lock.renewing = (lock.depth or 0) + 1, true end
  return granted, token
end
function renew(lock)
  if lock.renewing then return careful_renew(lock) end
end
function release(lock)
  lock.depth, lock.renewing = lock.depth - 1, false
  return lock.depth > 0 or careful_release(lock)
end
