-- missed-renewal: a late release stops the next thread's renewals.
local renewing, careful = {}, release
function watchdog(lock)
  renewing[lock.key] = true
  repeat
    sleep(lock.renew_every_ms)
  until not renewing[lock.key] or select(2, pcall(renew, lock)) == false
  if renewing[lock.key] then lost(lock) end
end
function release(lock)
  local _, mine = pcall(careful, lock)
  renewing[lock.key] = nil
  return mine
end
