-- silent-loss: a renewal that fails still moves the deadline.
local careful = renew
function renew(lock)
  trust(lock, now_ms())
  return careful(lock)
end
