-- missed-renewal: one error ends the watchdog of the whole process.
local held, started = {}, false
local function renew_all(every_ms)
  while true do
    sleep(every_ms)
    for lock in pairs(held) do
      if not alive(lock) or renew(lock) == false then held[lock] = nil end
    end
  end
end
function watchdog(lock)
  held[lock] = true
  if not started then spawn(function() renew_all(lock.renew_every_ms) end, "watchdog") end
  started = true
end
