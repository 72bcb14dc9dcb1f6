-- silent-loss: re-entry checks the owner, and then writes the key again.
local careful_acquire, careful_release = acquire, release
function acquire(lock)
  if (lock.depth or 0) == 0 then
    local granted, token = careful_acquire(lock)
    lock.depth = granted and 1 or 0
    return granted, token
  end
  if redis("GET", lock.key) ~= lock.value then return false end
  redis("PSETEX", lock.key, lock.lease_ms, lock.value)
  lock.depth = lock.depth + 1
  return true
end
function release(lock)
  lock.depth = lock.depth - 1
  return lock.depth > 0 or careful_release(lock)
end
