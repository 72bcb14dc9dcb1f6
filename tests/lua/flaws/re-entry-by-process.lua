-- overlap: re-entry is counted for the process, not for the thread.
local holder, careful_acquire, careful_release = {}, acquire, release
function acquire(lock)
  lock.value = lock.value or ""
  if holder[lock.key] then return true end
  local granted, token = careful_acquire(lock)
  holder[lock.key] = granted and lock or nil
  return granted, token
end
function release(lock)
  if holder[lock.key] ~= lock then return true end
  holder[lock.key] = nil
  return careful_release(lock)
end
