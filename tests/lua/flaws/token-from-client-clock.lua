-- token-order: the token is the client's wall clock.
local careful = acquire
function acquire(lock)
  return careful(lock), wall_ms()
end
