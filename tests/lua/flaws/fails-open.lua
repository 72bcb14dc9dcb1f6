-- overlap: an error from Redis lets the caller in.
local careful = acquire
function acquire(lock)
  local answered, granted, token = pcall(careful, lock)
  lock.value = lock.value or ""
  return granted or not answered, token
end
