-- foreign-renewal: the owner check and the renewal are two round trips.
function renew(lock)
  local sent_ms = now_ms()
  if redis("GET", lock.key) ~= lock.value then return false end
  redis("PEXPIRE", lock.key, lock.lease_ms)
  trust(lock, sent_ms)
end
