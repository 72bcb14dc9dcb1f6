-- foreign-release: WATCH guards nothing, because no MULTI follows it.
local careful = release
function release(lock)
  local answered, mine = pcall(function()
    redis("WATCH", lock.key)
    local own = redis("GET", lock.key) == lock.value and redis("DEL", lock.key) == 1
    redis("UNWATCH")
    return own
  end)
  if answered then return mine end
  return careful(lock)
end
