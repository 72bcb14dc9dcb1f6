-- foreign-release: the race lies between the second and third commands.
local careful = release
function release(lock)
  local answered, mine = pcall(function()
    return redis("EXISTS", lock.key) == 1 and redis("GET", lock.key) == lock.value
      and redis("UNLINK", lock.key) == 1
  end)
  if answered then return mine end
  return careful(lock)
end
