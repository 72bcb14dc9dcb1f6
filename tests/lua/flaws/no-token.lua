-- stale-write: the resource gets nothing to fence with.
local careful = acquire
function acquire(lock)
  return (careful(lock))
end
