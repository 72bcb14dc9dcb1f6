-- token-order: the token is drawn in a later round trip than the grant.
local careful = acquire
function acquire(lock)
  if not careful(lock) then return false end
  local answered, token = pcall(redis_time_us)
  if not answered then clean_up(lock, lock.value, 0) end
  return answered, answered and token
end
