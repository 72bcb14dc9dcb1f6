-- stall: a process's own gate is not opened when the release fails.
local gate, careful_acquire, careful_release = {}, acquire, release
function acquire(lock)
  if gate[lock.key] and alive(gate[lock.key]) then return false end
  local granted, token = careful_acquire(lock)
  if granted then gate[lock.key] = lock end
  return granted, token
end
function release(lock)
  local mine = careful_release(lock)
  gate[lock.key] = nil
  return mine
end
